#include "graph/host_memory.h"

#include <algorithm>

namespace tfdml {

bool HostMemory::holds(const GraphNode& node, Port port) {
  if (size_of(port.dtype) == 0 || port.argument->is_reference) return false;
  auto [kernels, is_new] = by_op_.try_emplace(node.op);
  if (is_new) {
    kernels->second = registered_kernels(node.op.c_str());
    std::ranges::stable_sort(kernels->second, std::greater(), &RegisteredKernel::priority);
  }
  auto fits = [&](const TypeChoice& choice) {
    return std::ranges::all_of(choice, [&](const auto& entry) {
      return !node.attributes.has(entry.first) ||
             std::ranges::count(node.attributes.integers(entry.first),
                                static_cast<int64_t>(entry.second));
    });
  };
  for (const char* device : {"GPU", "DEFAULT"}) {
    for (const RegisteredKernel& kernel : kernels->second) {
      if (kernel.device != device || std::ranges::none_of(kernel.choices, fits)) continue;
      return std::ranges::count(kernel.on_host, port.argument->name) > 0;
    }
  }
  return false;
}

}  // namespace tfdml
