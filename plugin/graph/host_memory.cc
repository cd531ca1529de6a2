#include "graph/host_memory.h"

#include <algorithm>

namespace tfdml {

const RegisteredKernel* HostMemory::kernel_of(const GraphNode& node, const char* device_type) {
  std::string label =
      node.attributes.has(kLabelAttribute) ? node.attributes.text(kLabelAttribute) : "";
  auto [kernels, is_new] = by_op_and_label_.try_emplace({node.op, label});
  if (is_new) {
    kernels->second = registered_kernels(node.op.c_str(), label);
    std::ranges::stable_sort(kernels->second, std::greater(), &RegisteredKernel::priority);
  }
  auto fits = [&](const TypeChoice& choice) {
    return std::ranges::all_of(choice, [&](const auto& entry) {
      return !node.attributes.has(entry.first) ||
             std::ranges::count(node.attributes.integers(entry.first),
                                static_cast<int64_t>(entry.second));
    });
  };
  for (const char* device : {device_type, "DEFAULT"}) {
    for (const RegisteredKernel& kernel : kernels->second) {
      if (kernel.device == device && std::ranges::any_of(kernel.choices, fits)) return &kernel;
    }
  }
  return nullptr;
}

bool HostMemory::holds(const GraphNode& node, Port port) {
  if (size_of(port.dtype) == 0 || port.argument->is_reference) return false;
  const RegisteredKernel* kernel = kernel_of(node);
  return kernel && std::ranges::count(kernel->on_host, port.argument->name) > 0;
}

}  // namespace tfdml
