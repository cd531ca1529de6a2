// The bounds of a tensor's values, as far as the host knows them without waiting for the GPU. They
// start from uploads and pass through the ops that indices commonly meet, so that most indices need
// no check on the device.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// Those of its dtype, at worst.
Bounds bounds_of(Context& context, const View& values);
// It also takes the word of an earlier check of the same values.
bool is_known_within(Context& context, const View& values, Bounds allowed);

Bounds bounds_of(double value);
// For an elementwise op, whose operands are of the dtype `given`.
Bounds bounds_after(BoundsRule rule, DType given, DType result, std::span<const Bounds> operands);
bool says_something(Bounds bounds, DType dtype);

// For a kernel whose node has a BoundsRule, before it overwrites any input.
std::optional<Bounds> bounds_of_results(Context& context);
void note_bounds(Device& device, const View& values, Bounds bounds,
                 std::shared_ptr<Check> proof = nullptr);

}  // namespace tfdml
