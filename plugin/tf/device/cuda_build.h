// TensorFlow's CUDA build, whose own kernels for the device type "GPU" cannot run on ours.
#pragma once

#include <string_view>

namespace tfdml {

// Of a kernel that the CUDA build has.
bool is_only_in_cuda_build(std::string_view op, std::string_view device);

// Leaves the kernels that the CPU build has. Throws, and removes none, on any doubt. TensorFlow
// may go on listing the others until the next kernel is registered.
void remove_cuda_kernels();

}  // namespace tfdml
