// Tells a graph's int32 data, which belongs on the GPU, from its shape arithmetic.
#pragma once

#include <map>

#include "graph/graph.h"

namespace tfdml::rewrites {

// `candidates` are nodes that have int32 in host memory, each in the form that would have it on the
// device. Says, for every node of the graph, whether to take that form.
//
// A candidate stays on the host if its result is wanted there, and computing it there reads back
// nothing large. Of the others, those go to the GPU that may be large or that have an input there.
std::vector<bool> choose_int32_data(const Graph& graph, const std::map<int, GraphNode>& candidates);

}  // namespace tfdml::rewrites
