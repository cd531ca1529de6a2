// Reads the transposes and products that attention is made of.
#pragma once

#include <optional>
#include <string>

#include "graph/constants.h"

namespace tfdml::fusion {

inline bool has_label(const std::string& labels, char label) {
  return labels.find(label) != labels.npos;
}
// Those of `labels` that `others` has, or lacks.
std::string labels_in(std::string labels, const std::string& others, bool present = true);

// The labels of a Transpose's output or, going `backwards`, of its input. Null if the permutation
// is unknown, or for another rank.
std::optional<std::string> transposed_labels(const Graph& graph, const GraphNode& transpose,
                                             const std::string& labels, bool backwards = false);

bool is_batched_product(const GraphNode& node);
// The products that an edge may be an elementwise function of, the nearest first.
std::vector<int> products_behind(const Graph& graph, Edge edge);

// What follows from the labels of one operand of a product.
struct LabelledProduct {
  std::string other, output;
  std::string broadcastable;  // Those under an ellipsis.
};

// The other operand's own axes take the `fresh` labels, in order. Declines a product that has a
// diagonal, or sums an axis that only one operand has.
LabelledProduct label_product(const GraphNode& node, int side, const std::string& labels,
                              const std::string& fresh);
// The rank of its first operand, if an ellipsis makes its output's rank `rank`.
int first_operand_rank(const GraphNode& product, int rank);

}  // namespace tfdml::fusion
