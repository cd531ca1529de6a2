// Finds where the GPU's kernels keep their inputs and outputs.
#pragma once

#include <map>

#include "graph/ports.h"

namespace tfdml {

// The attribute by which a node asks for a kernel that has a label.
inline constexpr const char* kLabelAttribute = "_kernel";

class HostMemory {
 public:
  bool has_kernel(const GraphNode& node) { return kernel_of(node); }
  bool has_cpu_kernel(const GraphNode& node) { return kernel_of(node, "CPU"); }
  // Whether the node's kernel has this argument in host memory, though it could be in the device's.
  bool holds(const GraphNode& node, Port port);

 private:
  const RegisteredKernel* kernel_of(const GraphNode& node, const char* device_type = "GPU");

  std::map<std::pair<std::string, std::string>, std::vector<RegisteredKernel>> by_op_and_label_;
};

}  // namespace tfdml
