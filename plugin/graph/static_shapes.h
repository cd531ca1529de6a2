// What TensorFlow can tell of a graph's shapes before it runs.
#pragma once

#include "graph/graph.h"

namespace tfdml {

// Fills in GraphNode::shapes from Grappler's item, which the graph was read from.
void infer_shapes(Graph& graph, const void* item);

// Null where the rank is not known.
const Dims* static_shape(const Graph& graph, Edge edge);

}  // namespace tfdml
