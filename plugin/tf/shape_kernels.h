// Kernels for int32 in host memory, like those that TensorFlow brings for shape arithmetic.
#pragma once

namespace tfdml {

// Pack, which builds nearly every shape and index vector, and which TensorFlow has only for CUDA.
void register_shape_kernels();

}  // namespace tfdml
