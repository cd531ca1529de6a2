#pragma once

#include "graph/graph.h"

namespace tfdml {

// For each node, whether its results may be memory that another op writes to later: that of a
// reference variable, or the input of an op that works in place. To read one a second time, or
// later than the graph does, may give other values.
std::vector<bool> may_be_overwritten(const Graph& graph);

}  // namespace tfdml
