// The passes over a placed graph, in the order that they run. The first and the last are for
// correctness, so TF_DIRECTML_FUSION=0 leaves them on.
#pragma once

#include "fusion/graph.h"

namespace tfdml::fusion {

// The GPU can hold back only its own work. So an op with an effect on the host, if it is ordered
// after a check of numerics and takes no value from it, is made to wait for that check's verdict.
// False if there is no such op.
bool settle_before_host_effects(Graph& graph);

// TensorFlow would send a loop's condition, and the indices that its gradient saves, through the
// GPU and back at every turn. This places them on the CPU.
void keep_counters_on_host(Graph& graph);

// Ops on queues and the like can wait for each other, with no edge to show it. Fusing what leads up
// to one with what follows another would be a deadlock, so this keeps the former as it is.
void pin_before_hidden_edges(Graph& graph);

// Keras works out an optimizer's step size afresh for each variable, from reads that TensorFlow
// never merges. This merges them, and what is computed from them.
void merge_duplicates(Graph& graph);

// A bias, and an activation after it, join the product or convolution before them.
void fuse_epilogues(Graph& graph);

// Connected elementwise ops and updates of variables become one op.
void fuse_elementwise(Graph& graph);

// In a branch that is not taken, TensorFlow takes an upload from a GPU kernel's host memory for a
// copy between GPUs. For the versions that fail those, this sends it by way of the CPU device.
// False if there is no such upload.
bool send_dead_uploads_from_cpu(Graph& graph);

}  // namespace tfdml::fusion
