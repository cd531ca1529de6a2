#pragma once

#include "graph/graph.h"

namespace tfdml::rewrites {

// The placer puts a cast to float8, and the casts back, on the CPU. Where the value comes from the
// GPU, it is rounded there instead.
void round_to_float8_on_gpu(Graph& graph);

}  // namespace tfdml::rewrites
