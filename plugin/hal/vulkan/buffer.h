#pragma once

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

// The flags that memory must have, and those that it had better have or lack.
struct MemoryNeeds {
  VkMemoryPropertyFlags required = 0;
  VkMemoryPropertyFlags preferred = 0;
  VkMemoryPropertyFlags avoided = 0;
};

inline constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

MemoryNeeds needs_of(MemoryKind kind);
// The types among `allowed` that meet the needs, best first.
std::vector<uint32_t> memory_types(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                                   const MemoryNeeds& needs);

class VulkanBuffer : public Buffer {
 public:
  VulkanBuffer(VkDevice device, const VkPhysicalDeviceMemoryProperties& memory, uint64_t bytes,
               VkBufferUsageFlags usage, const MemoryNeeds& needs);

  std::byte* mapped() const override { return mapped_; }
  VkBuffer handle() const { return buffer_; }

 private:
  Owned<VkDeviceMemory, vkFreeMemory> memory_;
  Owned<VkBuffer, vkDestroyBuffer> buffer_;
  std::byte* mapped_ = nullptr;
};

}  // namespace tfdml::hal::vulkan
