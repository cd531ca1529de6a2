// Kernels for int32 in host memory, like those that TensorFlow brings for shape arithmetic.
#pragma once

#include <cstdint>

#include "tf/kernel/node.h"

namespace tfdml {

// An int32 tensor with more values than this is taken for data.
inline constexpr int64_t kMostShapeValues = 64;
// The CPU computes on this many in about the time of a wait for the GPU.
inline constexpr int64_t kMostHostValues = 1 << 14;

// The commonest of those that TensorFlow has only for CUDA. They take scalars and short vectors.
void register_shape_kernels();
bool is_shape_kernel(Kernel kernel);

}  // namespace tfdml
