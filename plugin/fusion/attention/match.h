// Proves that the nodes around a Softmax are attention, and perhaps its gradient.
#pragma once

#include <array>
#include <map>

#include "fusion/attention/operands.h"

namespace tfdml::fusion {

struct AttentionMatch {
  int softmax;
  DType dtype;
  AttentionOperands operands;
  // Every node that works on a tensor of the scores' size, and what only rearranges their results.
  std::set<int> region;
  std::vector<int> roots;  // Those that take nothing from the others.
  // The nodes outside it that the fused ops do without.
  std::set<int> bypassed;
  int output;
  std::optional<Edge> d_output;
  std::array<int, 3> gradients{-1, -1, -1};  // Of the queries, keys and values, where wanted.
  // Shape nodes of tensors that will not be there, and what each can be worked out from.
  std::map<int, AttentionOperands> shapes;
};

// What every search needs of a graph.
struct IndexedGraph {
  explicit IndexedGraph(const Graph& whole);

  const Graph& graph;
  std::vector<std::vector<int>> data_users;
  std::vector<int> positions;  // In an order that has producers first.
  std::vector<bool> is_mutable;
};

// From a first product whose output is taken to have this rank. Declines what is not attention.
AttentionMatch follow_attention(const IndexedGraph& indexed, int softmax, int root, int rank);

// It looks at a bounded number of nodes.
std::optional<AttentionMatch> match_attention(const IndexedGraph& indexed, int softmax);

}  // namespace tfdml::fusion
