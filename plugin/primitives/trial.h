// What it takes to try a driver's ability against our plain shaders.
#pragma once

#include <vector>

#include "primitives/scratch.h"

namespace tfdml {

// The same values for the same arguments.
Scratch noise(Device& device, DType dtype, const Dims& shape, float lowest = -1, float highest = 1);

std::vector<float> read_floats(Device& device, const View& view);

// Both are dense, and are compared on the device. `tolerance` is a share of the largest expected
// value, and NaN agrees with NaN.
bool agree(Device& device, const View& got, const View& expected, float tolerance);

}  // namespace tfdml
