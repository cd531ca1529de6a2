// Which of an adapter's memory serves each purpose, and how much of each heap is taken.
#pragma once

#include <atomic>

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

enum class MemoryUse { kTensors, kUploads, kReadbacks, kParameters };

class Heaps {
 public:
  explicit Heaps(VkPhysicalDevice adapter);

  // The memory types among `allowed`, best first.
  std::vector<uint32_t> types_for(MemoryUse use, uint32_t allowed) const;
  bool is_coherent(uint32_t type) const;

  // Of the heaps that hold tensors.
  uint64_t size() const;
  uint64_t budget() const;

  // False if the type's heap has no room. Some drivers would overfill it, and page.
  bool take(uint32_t type, uint64_t bytes);
  void give_back(uint32_t type, uint64_t bytes);

 private:
  VkPhysicalDevice adapter_;
  bool has_budget_;
  VkPhysicalDeviceMemoryProperties memory_;
  std::vector<uint32_t> tensor_heaps_;
  std::atomic<uint64_t> taken_[VK_MAX_MEMORY_HEAPS] = {};
};

}  // namespace tfdml::hal::vulkan
