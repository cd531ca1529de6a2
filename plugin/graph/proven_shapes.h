// Shapes that hold whichever branches run, as they follow from what a graph declares.
#pragma once

#include <map>

#include "graph/graph.h"

namespace tfdml {

// Of the variable that a handle names, if it was declared with all its sizes.
std::optional<Dims> declared_shape_of_variable(const Graph& graph, Edge handle);

// Looks at a bounded number of nodes.
class ProvenShapes {
 public:
  explicit ProvenShapes(const Graph& graph) : graph_(graph) {}

  // With all its sizes, or not at all. Empty too where its operands do not fit together.
  std::optional<Dims> of(Edge edge);
  // For what is a scalar in any run that succeeds. So then are the operands that it is broadcast
  // from.
  void note_scalar(Edge edge);

 private:
  std::optional<Dims> derive(Edge edge);

  const Graph& graph_;
  std::map<Edge, std::optional<Dims>> shapes_;
};

}  // namespace tfdml
