// The passes over a placed graph, in the order that they run.
#pragma once

#include "fusion/graph.h"

namespace tfdml::fusion {

// TensorFlow would send a loop's condition, and the indices that its gradient saves, through the
// GPU and back at every turn. This places them on the CPU.
void keep_counters_on_host(Graph& graph);

// TensorFlow 1's TensorArray lives on the CPU, and takes with it the op that is first written to
// it. This returns a product or convolution to the GPU that has its weights.
void free_products_from_arrays(Graph& graph);

// Keras works out an optimizer's step size afresh for each variable, from reads that TensorFlow
// never merges. This merges them, and what is computed from them.
void merge_duplicates(Graph& graph);

// A bias, and an activation after it, join the product or convolution before them.
void fuse_epilogues(Graph& graph);

// Connected elementwise ops and updates of variables become one op.
void fuse_elementwise(Graph& graph);

}  // namespace tfdml::fusion
