#include "rewrites/int32_choice.h"

#include <algorithm>
#include <ranges>

#include "graph/host_memory.h"
#include "graph/static_shapes.h"
#include "rewrites/passes.h"
#include "tf/kernel/shape_kernels.h"

namespace tfdml::rewrites {
namespace {

bool never_shrinks(const GraphNode& node) { return node.routes() || node.is(Trait::kNeverShrinks); }

// Why the host wants a value. A shape, an axis or a condition is known to be small.
enum class Want { kNone, kAsData, kAsShape };

class Int32Choice {
 public:
  Int32Choice(const Graph& graph, const std::map<int, GraphNode>& candidates)
      : graph_(graph), candidates_(candidates), facts_(graph.size()) {
    read_kernels();
    std::vector<int> sources;
    for (int index = 0; index < graph.size(); ++index) {
      if (!facts_[index].is_cheap) sources.push_back(index);
    }
    std::vector<bool> bound = reach(sources, [](int) { return true; });
    std::vector<int> sources_and_exits = sources;
    for (int index = 0; index < graph.size(); ++index) {
      if (bound[index] && graph.nodes[index].is(Trait::kExit)) sources_and_exits.push_back(index);
    }
    // What enters a loop is read back once, which beats a wait at every turn unless it is large.
    needs_gpu_ = reach(sources_and_exits, [&](int user) {
      return !node(user).is(Trait::kEnter) || (has_at_most(graph, {user}, INT64_MAX) &&
                                               !has_at_most(graph, {user}, kMostHostValues));
    });
    spread_wants();

    for (int index : candidates | std::views::keys) {
      if (facts_[index].want == Want::kNone && !node(index).is(Trait::kMeasures) &&
          !(takes_little(index) && is_little({index, 0}))) {
        sources.push_back(index);
      }
    }
    for (Facts& facts : facts_) {
      facts.followers.insert(facts.followers.end(), facts.partners.begin(), facts.partners.end());
    }
    on_device = reach(sources, [&](int user) {
      return facts_[user].want == Want::kNone || (needs_gpu_[user] && !candidates.contains(user));
    });
  }

  std::vector<bool> on_device;

 private:
  // As they would be with every candidate on the device.
  struct Facts {
    std::vector<Edge> from_host, from_device;  // Inputs, by where the kernel takes them.
    std::vector<bool> gives_on_host;
    std::vector<int> followers;  // Those that take its results on the device.
    std::vector<int> partners;   // Its neighbours in control flow, which must have its dtype.
    bool is_cheap = false, takes_shapes = false;
    Want want = Want::kNone;  // Set only where the host is to compute it.
  };

  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  bool starts_on_host(Edge edge) const {
    const std::vector<bool>& outputs = facts_[edge.node].gives_on_host;
    return !node(edge.node).is_on_gpu() || (edge.port < std::ssize(outputs) && outputs[edge.port]);
  }

  void read_kernels() {
    HostMemory host;
    for (int index = 0; index < graph_.size(); ++index) {
      auto found = candidates_.find(index);
      bool is_candidate = found != candidates_.end();
      const GraphNode& form = is_candidate ? found->second : node(index);
      Facts& facts = facts_[index];
      facts.is_cheap = is_candidate || (form.is_on_gpu() && is_cheap(form));
      bool calls = form.attributes.has_function();
      auto is_held = [&](Port port) {
        return !form.is_on_gpu() || port.dtype == DType::kString ||
               (calls && port.dtype == DType::kInt32) || host.holds(form, port);
      };
      std::vector<Port> ports = input_ports(form);
      for (int i = 0; i < std::min<int>(form.data_inputs(), ports.size()); ++i) {
        (is_held(ports[i]) ? facts.from_host : facts.from_device).push_back(form.inputs[i]);
      }
      for (Port port : output_ports(form)) facts.gives_on_host.push_back(is_held(port));
      facts.takes_shapes =
          form.op == "LoopCond" || (!calls && (!facts.from_device.empty() ||
                                               std::ranges::count(facts.gives_on_host, false) > 0));
    }
    for (int index = 0; index < graph_.size(); ++index) {
      for (Edge input : facts_[index].from_device) {
        if (starts_on_host(input)) continue;
        facts_[input.node].followers.push_back(index);
        auto is_route = [&](int each) { return candidates_.contains(each) && node(each).routes(); };
        if (!is_route(index) || !is_route(input.node)) continue;
        facts_[index].partners.push_back(input.node);
        facts_[input.node].partners.push_back(index);
      }
    }
  }

  // The given nodes, and the followers that they lead to by way of those that pass.
  template <class Passes>
  std::vector<bool> reach(std::vector<int> pending, Passes passes) const {
    std::vector<bool> reached(graph_.size());
    for (int index : pending) reached[index] = true;
    while (!pending.empty()) {
      int index = pending.back();
      pending.pop_back();
      for (int user : facts_[index].followers) {
        if (reached[user] || !passes(user)) continue;
        reached[user] = true;
        pending.push_back(user);
      }
    }
    return reached;
  }

  bool is_little(Edge edge) const {
    return node(edge.node).is(Trait::kMeasures) || has_at_most(graph_, edge, kMostShapeValues);
  }
  bool takes_little(int index) const {
    return std::ranges::all_of(facts_[index].from_device, [&](Edge in) { return is_little(in); });
  }

  void spread_wants() {
    std::vector<std::pair<int, Want>> pending;
    auto ask = [&](const std::vector<Edge>& edges, Want want) {
      for (Edge edge : edges) {
        if (!starts_on_host(edge)) pending.emplace_back(edge.node, want);
      }
    };
    for (int index = 0; index < graph_.size(); ++index) {
      ask(facts_[index].from_host, facts_[index].takes_shapes ? Want::kAsShape : Want::kAsData);
      if (node(index).is_fetched) ask({{index, 0}}, Want::kAsData);
    }
    while (!pending.empty()) {
      auto [index, want] = pending.back();
      pending.pop_back();
      Facts& facts = facts_[index];
      if (!facts.is_cheap || facts.want >= want) continue;
      bool has_small_inputs = want == Want::kAsShape && never_shrinks(node(index));
      auto is_kept = [&](int partner) { return facts_[partner].want != Want::kNone; };
      if (!has_small_inputs && needs_gpu_[index] && std::ranges::none_of(facts.partners, is_kept) &&
          !takes_little(index)) {
        continue;
      }
      facts.want = want;
      ask(facts.from_device, has_small_inputs ? Want::kAsShape : Want::kAsData);
      for (int partner : facts.partners) pending.emplace_back(partner, want);
    }
  }

  const Graph& graph_;
  const std::map<int, GraphNode>& candidates_;
  std::vector<Facts> facts_;
  std::vector<bool> needs_gpu_;
};

}  // namespace

std::vector<bool> choose_int32_data(const Graph& graph,
                                    const std::map<int, GraphNode>& candidates) {
  return Int32Choice(graph, candidates).on_device;
}

}  // namespace tfdml::rewrites
