// What it takes to try a driver's ability against our plain shaders.
#pragma once

#include <vector>

#include "primitives/scratch.h"

namespace tfdml {

// The same values for the same shape, between -1 and 1.
Scratch noise(Device& device, DType dtype, const Dims& shape);

std::vector<float> read_floats(Device& device, const View& view);

// `tolerance` is a share of the largest expected value.
bool agree(const std::vector<float>& got, const std::vector<float>& expected, float tolerance);

}  // namespace tfdml
