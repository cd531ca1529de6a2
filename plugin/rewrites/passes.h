// The passes that let a placed graph run as it does on the CPU or on CUDA, in the order that they
// run. Those that return whether they changed it stay on under TF_DIRECTML_FUSION=0.
#pragma once

#include "graph/graph.h"

namespace tfdml::rewrites {

// XLA can neither compile for this GPU nor reach its variables. A call that would need either
// becomes a plain one, and an XLA op that calls a function moves to the CPU.
bool keep_xla_off_the_gpu(Graph& graph);

// NCCL's ops become arithmetic on one of their devices, and TensorFlow's own copies.
bool replace_nccl(Graph& graph);

// TensorFlow puts an op that has no GPU kernel on the CPU. Where that lies between ops of the GPU,
// it is counted as a fallback.
bool count_host_trips(Graph& graph);

// Where the GPU has no float64, the ops on it move to the CPU, unless they work on a variable of
// the GPU's. A function's arguments and results stay where its caller expects them.
void keep_float64_on_cpu(Graph& graph);

// TensorFlow keeps int32 on the host, which is right for shapes and wrong for data: ids, labels,
// masks and the like. This has the GPU compute on those.
void keep_int32_data_on_gpu(Graph& graph);

// TensorFlow keeps int32 on the host, but sends what is worked out from it through the GPU and
// back, at every turn of a loop. These place on the CPU the indices that a loop's gradient saves,
// and the cheap ops whose inputs are on the host and whose results are wanted there.
void keep_counters_on_host(Graph& graph);
void cut_round_trips(Graph& graph);
// What the CPU does in less time than the bus would take: any pure op on bools and integers, and
// elementwise ones on floats.
bool is_cheap(const GraphNode& node);

// The host must read a condition to choose a branch. Where both only do a little arithmetic and
// update small variables, both run instead, and the GPU keeps the results of one.
void convert_small_conditionals(Graph& graph);

// Lets the ops that check their data go on without the result, and has all that a program could
// notice wait for it instead: see tf/kernel/deferred_checks.h. It follows fusion.
void defer_checks(Graph& graph);

// In a branch that is not taken, TensorFlow takes an upload from a GPU kernel's host memory for a
// copy between GPUs. For the versions that fail those, this sends it by way of the CPU device.
bool send_dead_uploads_from_cpu(Graph& graph);

}  // namespace tfdml::rewrites
