#include "tf/kernel/deferred_checks.h"

#include <map>
#include <ranges>
#include <tuple>

#include "graph/control_flow.h"
#include "graph/host_memory.h"
#include "rewrites/passes.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::rewrites {
namespace {

bool checks_its_data(const GraphNode& node) {
  auto divides = [&] {
    return node.attributes.flag(kDividesIntegers) ||
           (node.is(Trait::kChecksIntegers) && is_integer(node.attributes.dtype("T")));
  };
  return node.is_on_gpu() && (node.is(Trait::kChecksData) || divides());
}

// Whether a program could tell, after an error, that it has run.
bool has_effect(const GraphNode& node) {
  auto op = op_definitions().find(node.op);
  if (op == op_definitions().end() || node.attributes.has_function()) return true;
  if (node.routes() || node.is(Trait::kLeavesNoTrace)) return false;
  if (node.op == kFusedOp) return node.attributes.integer("N") > 0;
  return op->second.is_stateful || node.is(Trait::kOverwritesInput) ||
         std::ranges::any_of(op->second.inputs, &OpDefinition::Argument::is_reference);
}

// A gate is a node that gets a wait before it, if a deferred check leads to it.
class Deferral {
 public:
  explicit Deferral(Graph& graph)
      : graph_(graph),
        with_loops_(with_loop_edges(graph)),
        branches_(branch_labels(with_loops_)),
        loops_(loop_labels(graph)),
        users_(graph.users()),
        runs_(graph.size()),
        follows_(graph.size()),
        is_gate_(graph.size()) {
    for (int index = 0; index < graph.size(); ++index) {
      const std::vector<Edge>& inputs = node(index).inputs;
      if (inputs.size() != 1 || node(index).op != "Identity" ||
          node(inputs[0].node).op != "Switch") {
        continue;
      }
      auto [source, port] = inputs[0];
      plain_branches_[{node(source).inputs[1], port, branches_[source]}] = branches_[index];
    }
    find_what_surely_runs();
    std::vector<bool> is_awaited = find_what_is_awaited();
    std::vector<int> checks;
    for (int index = 0; index < graph.size(); ++index) {
      GraphNode& each = graph.nodes[index];
      each.attributes.erase(kDefersCheck);
      if (!checks_its_data(each) || !is_awaited[index]) continue;
      each.attributes.set_flag(kDefersCheck, true);
      checks.push_back(index);
    }
    if (checks.empty()) return;
    spread(checks);
    add_waits(node(checks[0]).device);
  }

 private:
  // How a node's results depend on a check that may still be under way.
  enum class Follows { kNot, kInOrder, kInValue };

  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  bool may_be_fed(int index) const { return node(index).is_fetched && !node(index).is_result; }

  void find_what_surely_runs() {
    std::vector<int> pending;
    for (int index = 0; index < graph_.size(); ++index) {
      if (node(index).is_result) pending.push_back(index);
    }
    while (!pending.empty()) {
      int index = pending.back();
      pending.pop_back();
      if (runs_[index] || may_be_fed(index)) continue;
      runs_[index] = true;
      for (Edge input : node(index).inputs) pending.push_back(input.node);
    }
  }

  bool is_last(int index) const {
    return runs_[index] &&
           std::ranges::none_of(users_[index], [&](int user) { return runs_[user]; });
  }
  bool is_always_a_gate(int index) const {
    return !node(index).routes() && (is_last(index) || has_effect(node(index)));
  }

  // The label of what depends on no more than this port of a Switch. An Identity marks each branch.
  int branch_of(Edge port) const {
    auto found = plain_branches_.find({node(port.node).inputs[1], port.port, branches_[port.node]});
    return found == plain_branches_.end() ? -1 : found->second;
  }

  // Whether, whenever a node runs, some gate runs after it. That is assumed until a path disproves
  // it.
  std::vector<bool> find_what_is_awaited() const {
    std::vector<bool> is_awaited = runs_;
    // A port of a Switch has to be asked for; -1 is any edge.
    auto leads_on = [&](int index, int port) {
      return std::ranges::any_of(users_[index], [&](int user) {
        const GraphNode& next = node(user);
        auto at = std::ranges::find_if(next.inputs, [&](Edge input) {
          return input.node == index && (port < 0 || input.port == port);
        });
        if (at == next.inputs.end() || !runs_[user]) return false;
        // A Merge does not wait for its control inputs to be alive.
        bool surely_runs = next.is(Trait::kMerge) ? !at->is_control()
                           : port >= 0
                               ? next.inputs.size() == 1 || branches_[user] == branch_of(*at)
                               : branches_[user] == branches_[index];
        return surely_runs && (is_always_a_gate(user) || is_awaited[user]);
      });
    };
    std::vector<int> pending = graph_.sorted();
    while (!pending.empty()) {
      int index = pending.back();
      pending.pop_back();
      if (!is_awaited[index]) continue;
      const GraphNode& each = node(index);
      // What enters a loop as a constant is of no use to one that makes no turn.
      is_awaited[index] = each.is(Trait::kSwitch)
                              ? each.op != "_SwitchN" && leads_on(index, 0) && leads_on(index, 1)
                              : !each.attributes.flag("is_constant") && leads_on(index, -1);
      if (is_awaited[index]) continue;
      for (Edge input : each.inputs) pending.push_back(input.node);
    }
    return is_awaited;
  }

  // The host would act on a value that may be wrong.
  bool reads_on_host(int index, int port) {
    const GraphNode& user = node(index);
    if (user.routes() || user.is(Trait::kMeasures)) return false;
    std::vector<Port> ports = input_ports(user);
    return !user.is_on_gpu() || (port < std::ssize(ports) && host_.holds(user, ports[port]));
  }

  void spread(std::vector<int> pending) {
    for (int check : pending) follows_[check] = Follows::kInValue;
    while (!pending.empty()) {
      int source = pending.back();
      pending.pop_back();
      for (int user : users_[source]) {
        const GraphNode& next = node(user);
        Follows follows = Follows::kInOrder;
        for (int port = 0; port < next.data_inputs(); ++port) {
          if (next.inputs[port].node != source || follows_[source] != Follows::kInValue) continue;
          if (!next.is(Trait::kMeasures)) follows = Follows::kInValue;
          bool is_condition = next.is(Trait::kSwitch) && port == 1;
          if (is_condition || reads_on_host(user, port)) is_gate_[user] = true;
        }
        if (is_always_a_gate(user)) is_gate_[user] = true;
        if (is_gate_[user] || next.op == kAwaitChecks || follows <= follows_[user]) continue;
        follows_[user] = follows;
        pending.push_back(user);
      }
    }
  }

  bool has_wait(int index) const {
    return node(index).op == kAwaitChecks ||
           std::ranges::any_of(node(index).inputs,
                               [&](Edge input) { return node(input.node).op == kAwaitChecks; });
  }

  // A wait blocks its thread. So the results and the updates that could run at once share one,
  // which comes when all that they need has been issued.
  void add_waits(std::string gpu) {
    std::vector<int> gates_before(graph_.size());
    std::map<std::tuple<int, int, int, int>, int> waits;
    for (int index : with_loops_.sorted()) {
      for (Edge input : with_loops_.nodes[index].inputs) {
        if (graph_.is_back_edge(input)) continue;
        gates_before[index] =
            std::max(gates_before[index], gates_before[input.node] + is_gate_[input.node]);
      }
      if (!is_gate_[index] || has_wait(index)) continue;
      const GraphNode& gate = node(index);
      bool shares = runs_[index] && !gate.is_pinned && !gate.routes() &&
                    (gate.op == "_Retval" || (gate.is_on_gpu() && gate.is(Trait::kNeverSignals) &&
                                              !gate.op.starts_with("Collective")));
      auto [entry, is_new] = waits.try_emplace(
          {shares ? -1 : index, gates_before[index], branches_[index], loops_[index]});
      if (is_new) entry->second = graph_.add({gate.name + "/checked", kAwaitChecks, gpu});
      std::vector<Edge>& inputs = graph_.nodes[index].inputs;
      for (Edge input : inputs) {
        if (follows_[input.node] == Follows::kNot) continue;
        graph_.nodes[entry->second].inputs.push_back({input.node, Edge::kControl});
      }
      inputs.push_back({entry->second, Edge::kControl});
    }
  }

  Graph& graph_;
  const Graph with_loops_;
  const std::vector<int> branches_, loops_;
  const std::vector<std::vector<int>> users_;
  std::map<std::tuple<Edge, int, int>, int> plain_branches_;
  HostMemory host_;
  std::vector<bool> runs_;  // Unless its branch is not taken.
  std::vector<Follows> follows_;
  std::vector<bool> is_gate_;
};

}  // namespace

void defer_checks(Graph& graph) {
  auto is_in_first_task = [&](const GraphNode& node) {
    return node.host_device() == graph.nodes[0].host_device();
  };
  if (std::ranges::any_of(graph.nodes, checks_its_data) &&
      std::ranges::all_of(graph.nodes, is_in_first_task)) {
    Deferral{graph};
  }
}

}  // namespace tfdml::rewrites
