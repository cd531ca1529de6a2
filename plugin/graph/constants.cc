#include "graph/constants.h"

#include <cmath>

namespace tfdml {

std::optional<KnownTensor> known_tensor(const Graph& graph, Edge edge) {
  constexpr size_t kMostValues = 32;
  const GraphNode& node = graph.nodes[edge.node];
  // A session may feed a node that it keeps.
  if (edge.is_control() || node.value.empty() || node.is_fetched) return std::nullopt;
  TensorMessage tensor(node.value);
  std::optional<std::vector<double>> values = tensor.values(kMostValues);
  if (!values) return std::nullopt;
  return KnownTensor{tensor.dtype, std::move(tensor.shape), std::move(*values)};
}

std::optional<double> known_scalar(const Graph& graph, Edge edge) {
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  return known && known->shape.empty() ? std::optional(known->values[0]) : std::nullopt;
}

std::optional<Dims> known_integers(const Graph& graph, Edge edge) {
  std::optional<KnownTensor> known = known_tensor(graph, edge);
  if (!known || (known->dtype != DType::kInt32 && known->dtype != DType::kInt64) ||
      known->shape.size() > 1 || product(known->shape) != std::ssize(known->values)) {
    return std::nullopt;
  }
  Dims integers;
  for (double value : known->values) integers.push_back(std::llround(value));
  return integers;
}

}  // namespace tfdml
