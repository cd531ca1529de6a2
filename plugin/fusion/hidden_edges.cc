#include <algorithm>
#include <array>
#include <utility>

#include "fusion/passes.h"

namespace tfdml::fusion {
namespace {

bool can_wait_or_wake(const GraphNode& node) {
  return std::ranges::any_of(
             std::array{"Queue", "Stage", "Unstage", "Peek", "Send", "Recv", "Barrier",
                        "Accumulator"},
             [&](const char* part) { return node.op.find(part) != node.op.npos; }) &&
         (node.data_inputs() > 0 || !node.op.ends_with("QueueV2"));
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
