// Looks for the product that a Softmax's attention starts with.
#include "fusion/attention/match.h"
#include "fusion/attention/nodes.h"
#include "graph/mutable_memory.h"

namespace tfdml::fusion {
namespace {

// Every result comes to wait for all that the fused ops take, so none of that may wait for a
// result. The gradient reads it all again, so none may change.
bool keeps_order(const IndexedGraph& indexed, const AttentionMatch& match) {
  std::vector<Edge> inputs = match.operands.tensors;
  inputs.insert(inputs.end(), match.operands.shapes.begin(), match.operands.shapes.end());
  if (match.operands.noise) inputs.push_back({*match.operands.noise});
  return std::ranges::all_of(inputs, [&](Edge input) {
    return !match.region.contains(input.node) && !indexed.is_mutable[input.node] &&
           std::ranges::all_of(match.gradients, [&](int result) {
             return result < 0 || indexed.positions[input.node] < indexed.positions[result];
           });
  });
}

}  // namespace

IndexedGraph::IndexedGraph(const Graph& whole)
    : graph(whole),
      data_users(whole.size()),
      positions(whole.size()),
      is_mutable(may_be_overwritten(whole)) {
  for (int position = 0; int index : graph.sorted()) {
    positions[index] = position++;
    for (Edge input : graph.nodes[index].inputs) {
      if (!input.is_control()) data_users[input.node].push_back(index);
    }
  }
}

std::optional<AttentionMatch> match_attention(const IndexedGraph& indexed, int softmax) {
  const Graph& graph = indexed.graph;
  for (int root : products_behind(graph, graph.nodes[softmax].inputs.at(0))) {
    // A transposed operand tells the rank. Otherwise the highest that fits serves the lower too.
    Dims ranks{5, 4, 3};
    for (int side : {0, 1}) {
      const GraphNode& operand = graph.nodes[graph.nodes[root].inputs[side].node];
      if (operand.op != "Transpose") continue;
      if (auto order = known_integers(graph, operand.inputs[1])) ranks = {std::ssize(*order)};
    }
    for (int64_t rank : ranks) {
      try {
        AttentionMatch match = follow_attention(indexed, softmax, root, static_cast<int>(rank));
        if (keeps_order(indexed, match)) return match;
      } catch (const Declined&) {
      }
    }
  }
  return std::nullopt;
}

}  // namespace tfdml::fusion
