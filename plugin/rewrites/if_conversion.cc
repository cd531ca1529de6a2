#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "graph/host_memory.h"
#include "graph/proven_shapes.h"
#include "graph/static_shapes.h"
#include "rewrites/passes.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::rewrites {
namespace {

// Both branches will run, which must cost less than the wait that it saves.
constexpr int kMostSpeculatedOps = 24;
constexpr int64_t kMostSpeculatedValues = 4096;

bool updates_variable(const GraphNode& node) {
  return node.is_one_of(
      {"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp", kUpdateIf});
}

// What all the searches share. Conversions add to it, and keep the order valid.
struct Index {
  explicit Index(const Graph& graph) : users(graph.users()), positions(graph.size()) {
    for (int position = 0; int index : graph.sorted()) {
      positions[index] = position++;
      const GraphNode& node = graph.nodes[index];
      if (node.op == "Switch") switches[node.inputs.at(1)].push_back(index);
    }
  }

  std::vector<std::vector<int>> users;
  std::vector<int> positions;
  std::map<Edge, std::vector<int>> switches;  // By their condition.
};

// Everything that one condition switches.
class Conditional {
 public:
  Conditional(Graph& graph, Index& index, Edge condition)
      : graph_(graph), index_(index), condition_(condition), shapes_(graph) {
    shapes_.note_scalar(condition);
  }

  // Whether it can be converted.
  bool find_branches() {
    std::map<int, int> pending;  // By position.
    for (int each : index_.switches[condition_]) pending[index_.positions[each]] = each;
    for (int ops = 0; !pending.empty();) {
      int index = pending.extract(pending.begin()).mapped();
      const GraphNode& node = graph_.nodes[index];
      std::set<bool> sides;
      for (Edge input : node.inputs) {
        if (auto side = side_of(input)) sides.insert(*side);
      }
      if (node.op == "Switch" && node.inputs.at(1) == condition_) {
        if (!sides.empty()) return false;
        switches_.insert(index);
      } else if (sides.empty()) {
        continue;
      } else if (node.op == "Merge") {
        members_.push_back(index);
        if (!can_select(index)) return false;
        continue;
      } else {
        if (sides.size() > 1 || !can_speculate(index)) return false;
        sides_[index] = *sides.begin();
        ops += !node.is_one_of({"Const", "Identity", "NoOp", "ReadVariableOp"});
        if (ops > kMostSpeculatedOps) return false;
      }
      members_.push_back(index);
      for (int user : index_.users[index]) pending[index_.positions[user]] = user;
    }
    return !switches_.empty();
  }

  void convert() {
    std::map<int, Edge> bypassed;
    std::set<int> idle;
    for (int index : members_) {
      if (graph_.nodes[index].op == "Merge") collect_if_idle(index, idle);
    }
    for (int index : members_) {
      GraphNode& node = graph_.nodes[index];
      if (idle.contains(index)) continue;
      if (node.op == "Merge") {
        if (!*side_of(node.inputs[0])) std::swap(node.inputs[0], node.inputs[1]);
        node.inputs.insert(node.inputs.begin(), condition_);
        Attributes attributes;
        attributes.copy("T", node.attributes);
        node.become("SelectV2", attributes);
      } else if (updates_variable(node)) {
        add_condition(node, sides_.at(index));
      }
      // Values go past Switch and Identity, which would fetch a bool to the host. Order stays.
      for (int i = 0, count = node.data_inputs(); i < count; ++i) {
        auto found = bypassed.find(node.inputs[i].node);
        if (found == bypassed.end()) continue;
        node.inputs[i] = found->second;
        node.inputs.push_back({found->first, Edge::kControl});
      }
      if (node.is_one_of({"Switch", "Identity"})) {
        bypassed[index] = node.inputs[0];
        keep_only_order(node);
      }
    }
    for (int index : idle) keep_only_order(graph_.nodes[index]);
    for (int index : members_) {
      for (Edge input : node(index).inputs) index_.users[input.node].push_back(index);
    }
  }

 private:
  const GraphNode& node(int index) const { return graph_.nodes[index]; }

  static void keep_only_order(GraphNode& node) {
    for (Edge& input : node.inputs) input.port = Edge::kControl;
    node.become("NoOp", {});
  }

  // An inner conditional may have given it some already.
  void add_condition(GraphNode& update, bool when) const {
    Attributes attributes = update.attributes;
    Dims values{when};
    if (update.op == kUpdateIf) {
      std::ranges::copy(attributes.integers("when"), std::back_inserter(values));
    } else {
      attributes.erase("validate_shape");
      attributes.set_text("update", update.op);
    }
    update.inputs.insert(update.inputs.begin() + 2, condition_);
    attributes.set_flags("when", values);
    attributes.set_integer("N", update.data_inputs() - 2);
    update.become(kUpdateIf, attributes);
  }

  std::optional<bool> side_of(Edge edge) const {
    if (switches_.contains(edge.node) && !edge.is_control()) return edge.port == 1;
    auto found = sides_.find(edge.node);
    return found == sides_.end() ? std::nullopt : std::optional(found->second);
  }

  // A Merge that only shows that a branch has run, and the Identity nodes after it.
  bool collect_if_idle(int index, std::set<int>& idle) const {
    std::set<int> found{index};
    for (int user : index_.users[index]) {
      if (std::ranges::count(node(user).inputs, Edge{index, 0}) &&
          (node(user).op != "Identity" || !collect_if_idle(user, found))) {
        return false;
      }
    }
    idle.merge(found);
    return true;
  }

  bool is_small(Edge edge) {
    std::optional<Dims> shape = shapes_.of(edge);
    return shape && product(*shape) <= kMostSpeculatedValues;
  }
  static bool is_computed_on_device(DType dtype) {
    return is_shader_float(dtype) || dtype == DType::kInt64 || dtype == DType::kBool;
  }

  bool can_select(int merge) {
    const std::vector<Edge>& inputs = node(merge).inputs;
    auto is_inside = [&](Edge input) { return side_of(input).has_value(); };
    auto takes_index = [&](int user) {
      return std::ranges::count(node(user).inputs, Edge{merge, 1}) > 0;
    };
    if (node(merge).data_inputs() != 2 || !std::ranges::all_of(inputs, is_inside) ||
        side_of(inputs[0]) == side_of(inputs[1]) ||
        std::ranges::any_of(index_.users[merge], takes_index)) {
      return false;
    }
    std::set<int> idle;
    return collect_if_idle(merge, idle) ||
           (node(merge).device == node(condition_.node).device && is_small({merge}) &&
            is_computed_on_device(node(merge).attributes.dtype("T")));
  }

  // Whether it is cheap, and cannot fail where its branch is not taken.
  bool can_speculate(int index) {
    const GraphNode& each = node(index);
    if (each.is_one_of({"NoOp", "Const", "Identity"})) return true;
    if (each.device != node(condition_.node).device) return false;
    if (each.op == "ReadVariableOp") return is_small({index});
    if (updates_variable(each)) {
      return is_computed_on_device(each.attributes.dtype("dtype")) && is_small(each.inputs[1]) &&
             declared_shape_of_variable(graph_, each.inputs[0]) == shapes_.of(each.inputs[1]);
    }
    // A shader takes any values, where the fallback gives the CPU's errors.
    bool cannot_fail = each.is(Trait::kElementwise) && find_kernel(each.op, each.attributes) &&
                       !each.is(Trait::kChecksIntegers) && each.op != "ClipByValue" &&
                       !each.attributes.flag("Truncate");
    auto fits = [](Port port) { return is_computed_on_device(port.dtype); };
    return cannot_fail && is_small({index}) && std::ranges::all_of(input_ports(each), fits) &&
           std::ranges::all_of(output_ports(each), fits);
  }

  Graph& graph_;
  Index& index_;
  const Edge condition_;
  ProvenShapes shapes_;
  std::vector<int> members_;  // Producers first.
  std::set<int> switches_;
  std::map<int, bool> sides_;
};

}  // namespace

void convert_small_conditionals(Graph& graph) {
  // A session may feed or fetch the value of any node, where a function gives only its results.
  if (!graph.is_function()) return;
  Index indexed(graph);
  HostMemory host;
  std::vector<int> order = graph.sorted();
  std::set<Edge> tried;
  // Inner ones first, as their Switch nodes come later.
  for (int index : order | std::views::reverse) {
    if (graph.nodes[index].op != "Switch") continue;
    Edge condition = graph.nodes[index].inputs.at(1);
    const GraphNode& source = graph.nodes[condition.node];
    // An argument was most likely uploaded, and is then known without a wait.
    bool is_computed = source.is_on_gpu() && !source.is_one_of({"Switch", "_Arg"});
    if (!tried.insert(condition).second || !is_computed) continue;
    std::vector<Port> outputs = output_ports(source);
    const Dims* shape = static_shape(graph, condition);
    if (!shape || !shape->empty() || condition.port >= std::ssize(outputs) ||
        host.holds(source, outputs[condition.port])) {
      continue;
    }
    if (Conditional conditional(graph, indexed, condition); conditional.find_branches()) {
      conditional.convert();
    }
  }
}

}  // namespace tfdml::rewrites
