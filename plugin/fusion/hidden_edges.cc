#include <algorithm>
#include <utility>

#include "fusion/passes.h"
#include "tf/abi/registry.h"

namespace tfdml::fusion {
namespace {

bool can_wait_or_wake(const GraphNode& node) {
  auto op = op_definitions().find(node.op);
  return op == op_definitions().end() ||
         (op->second.is_stateful && !node.is(Trait::kLeavesNoTrace) &&
          !node.is(Trait::kNeverSignals));
}

}  // namespace

void pin_before_hidden_edges(Graph& graph) {
  std::vector<int> unvisited;
  for (int index = 0; index < graph.size(); ++index) {
    if (can_wait_or_wake(graph.nodes[index])) unvisited.push_back(index);
  }
  if (unvisited.size() < 2) return;
  while (!unvisited.empty()) {
    GraphNode& node = graph.nodes[unvisited.back()];
    unvisited.pop_back();
    if (std::exchange(node.is_pinned, true)) continue;
    for (Edge input : node.inputs) unvisited.push_back(input.node);
  }
}

}  // namespace tfdml::fusion
