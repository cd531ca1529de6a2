#include <algorithm>

#include "rewrites/passes.h"
#include "tf/abi/registry.h"

namespace tfdml::rewrites {
namespace {

bool has_effect(const GraphNode& node) {
  auto found = op_definitions().find(node.op);
  return found != op_definitions().end() && found->second.is_stateful &&
         !node.op.starts_with('_') && !node.op.starts_with("Iterator");
}

}  // namespace

bool settle_before_host_effects(Graph& graph) {
  if (!op_definitions().contains("SyncDevice")) return false;  // Then every check waits.
  std::vector<int> order = graph.sorted();
  std::vector<bool> follows_check(graph.size()), leads_to_effect(graph.size());
  for (int index : order) {
    const GraphNode& node = graph.nodes[index];
    auto follows = [&](Edge input) -> bool { return follows_check[input.node]; };
    follows_check[index] = node.is_on_gpu() && (node.op.starts_with("CheckNumerics") ||
                                                std::ranges::any_of(node.inputs, follows));
  }
  int size = graph.size();
  for (auto index = order.rbegin(); index != order.rend(); ++index) {
    if (graph.nodes[*index].is_on_gpu()) continue;
    if (!leads_to_effect[*index] && !has_effect(graph.nodes[*index])) continue;
    for (size_t i = 0; i < graph.nodes[*index].inputs.size(); ++i) {
      Edge input = graph.nodes[*index].inputs[i];
      leads_to_effect[input.node] = true;
      if (!input.is_control() || !follows_check[input.node]) continue;
      const GraphNode& source = graph.nodes[input.node];
      int wait = graph.add({source.name + "/settled", "SyncDevice", source.device, {input}});
      graph.nodes[*index].inputs[i].node = wait;
    }
  }
  return graph.size() > size;
}

}  // namespace tfdml::rewrites
