// Ops that TensorFlow lacks. They go only into graphs that are about to run, and are never saved.
#pragma once

namespace tfdml {

// As TensorFlow's _FusedConv2D, which does not take bfloat16.
inline constexpr const char* kFusedConvolution = "_DmlFusedConv2D";
// Runs a fusion::Program.
inline constexpr const char* kFusedOp = "_DmlFused";
// The op `product`, and a Sum of its result over `axes`. Where the batches are alike, that is the
// Einsum `equation`.
inline constexpr const char* kSummedProduct = "_DmlSummedProduct";
// Takes a handle, a value of the variable's shape, and conditions. `update` names the op that it
// stands for, and `when` has the value that each condition must have.
inline constexpr const char* kUpdateIf = "_DmlUpdateIf";
// Raises the error of any check that its step has deferred: see tf/kernel/deferred_checks.h.
inline constexpr const char* kAwaitChecks = "_DmlAwaitChecks";
// The shape that its inputs' and `base` are broadcast to.
inline constexpr const char* kBroadcastShape = "_DmlBroadcastShape";
// Hands its kernel the tensor behind an eager handle: see tf/kernel/variants.cc.
inline constexpr const char* kReceiveVariant = "_DmlReceiveVariant";
// A cast to float8 and back.
inline constexpr const char* kRoundToFloat8 = "_DmlRoundToFloat8";

// Before op_definitions() is first called. Not every TensorFlow lets a plugin define ops.
void define_own_ops();

}  // namespace tfdml
