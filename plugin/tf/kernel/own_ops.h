// Ops that TensorFlow lacks. They go only into graphs that are about to run, and are never saved.
#pragma once

namespace tfdml {

// Runs a fusion::Program. It has the flag `kDividesIntegers` if that can meet a divisor of zero.
inline constexpr const char* kFusedOp = "_DmlFused";
inline constexpr const char* kDividesIntegers = "_divides_integers";
// The op `product`, and a Sum of its result over `axes`. Where the batches are alike, that is the
// Einsum `equation`.
inline constexpr const char* kSummedProduct = "_DmlSummedProduct";
// Takes a handle, a value of the variable's shape, and conditions. `update` names the op that it
// stands for, and `when` has the value that each condition must have.
inline constexpr const char* kUpdateIf = "_DmlUpdateIf";
// Raises the error of any check that its step has deferred: see tf/kernel/deferred_checks.h.
inline constexpr const char* kAwaitChecks = "_DmlAwaitChecks";
// Counts a fallback of the op that it names.
inline constexpr const char* kCountTrip = "_DmlCountTrip";
// The shape that `base` is broadcast to with its inputs' or, for its first pairs of inputs, with
// those of their `products`. Each of these is the fusion::Program of one step.
inline constexpr const char* kBroadcastShape = "_DmlBroadcastShape";
// Hands its kernel the tensor behind an eager handle: see tf/kernel/variants.cc.
inline constexpr const char* kReceiveVariant = "_DmlReceiveVariant";
// A cast to float8 and back.
inline constexpr const char* kRoundToFloat8 = "_DmlRoundToFloat8";

// Before op_definitions() is first called. Not every TensorFlow lets a plugin define ops.
void define_own_ops();

}  // namespace tfdml
