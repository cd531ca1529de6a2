// The values of a graph's small constants.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace tfdml {

struct KnownTensor {
  DType dtype;
  Dims shape;
  std::vector<double> values;  // All of them, or one that they all are.
};

// Empty unless it is a constant that is small, or has one value throughout.
std::optional<KnownTensor> known_tensor(const Graph& graph, Edge edge);
std::optional<double> known_scalar(const Graph& graph, Edge edge);
// Of a vector of int32 or int64. A scalar gives one.
std::optional<Dims> known_integers(const Graph& graph, Edge edge);

}  // namespace tfdml
