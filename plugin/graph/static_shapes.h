// What TensorFlow can tell of a graph's shapes before it runs. It also draws on branches that may
// never be taken, so these shapes may guide a choice, and prove nothing: see graph/proven_shapes.h.
#pragma once

#include "graph/graph.h"

namespace tfdml {

// Fills in GraphNode::shapes from Grappler's item, which the graph was read from.
void infer_shapes(Graph& graph, const void* item);

// Null where the rank is not known.
const Dims* static_shape(const Graph& graph, Edge edge);
// False where a size is not known.
bool has_at_most(const Graph& graph, Edge edge, int64_t elements);

}  // namespace tfdml
