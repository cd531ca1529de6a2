// What fusion must know of the Switch and Merge nodes that conditionals and loops are lowered to.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace tfdml {

// A copy in which each loop's condition waits for all that enters the loop. Whatever leaves a loop
// then has a path from all of that, without the back edges.
Graph with_loop_edges(const Graph& graph);

// A number for each node. Of two neighbours with the same number, either both run or neither does.
std::vector<int> branch_labels(const Graph& with_loop_edges);
// A number for each node, which is the same where their results are in the same loop.
std::vector<int> loop_labels(const Graph& graph);

}  // namespace tfdml
