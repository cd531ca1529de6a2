// The passes that fuse a placed graph, in the order that they run.
#pragma once

#include "graph/graph.h"

namespace tfdml::fusion {

void run_passes(Graph& graph);

// Ops on queues and locks, and any stateful op that is not known, can wait for each other, with no
// edge to show it. Fusing what leads up to one with what follows another would be a deadlock, so
// this keeps the former as it is.
void pin_before_hidden_edges(Graph& graph);

// Keras works out an optimizer's step size afresh for each variable, from reads that TensorFlow
// never merges. This merges them, and what is computed from them.
void merge_duplicates(Graph& graph);

// TensorFlow folds a causal mask into a constant that repeats it for each example and head. That
// becomes a broadcast again, which attention and fused programs never write out.
void unfold_repeated_masks(Graph& graph);
// Each copy then joins its user, and none is left for TensorFlow to fold again.
void copy_repeats_for_each_user(Graph& graph);

// Two products with a softmax between them, and their gradient, get ops that never store the
// scores. The graph's own nodes stay, in a branch that runs for the shapes that those ops do not
// take.
void fuse_attention(Graph& graph);

// The gradient of a matrix that multiplies a whole batch is a product for each of the batch, and
// then their sum. It becomes one product, whose depth takes in the batch.
void fold_batch_sums(Graph& graph);

// Where the batch size is not known, a gradient asks for the shapes of values that need never be
// written out. It is given the shape that their operands are broadcast to.
void ask_operands_for_shapes(Graph& graph);

// Connected elementwise ops, reductions, views and updates of variables become one op, which also
// takes in the product before them.
void fuse_programs(Graph& graph);

}  // namespace tfdml::fusion
