// Finds where the GPU's kernels keep their inputs and outputs.
#pragma once

#include <map>

#include "graph/ports.h"

namespace tfdml {

class HostMemory {
 public:
  // Whether the node's kernel has this argument in host memory, though it could be in the device's.
  bool holds(const GraphNode& node, Port port);

 private:
  std::map<std::string, std::vector<RegisteredKernel>> by_op_;
};

}  // namespace tfdml
