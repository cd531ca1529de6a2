#pragma once

#include "hal/vulkan/heaps.h"

namespace tfdml::hal::vulkan {

// One allocation, from the best type of memory that has room.
class Memory {
 public:
  Memory(VkDevice device, Heaps& heaps, const VkMemoryRequirements& requirements, MemoryUse use);
  ~Memory() { heaps_.give_back(type_, bytes_); }

  VkDeviceMemory handle() const { return handle_; }
  uint64_t bytes() const { return bytes_; }
  bool is_coherent() const { return heaps_.is_coherent(type_); }

 private:
  Heaps& heaps_;
  Owned<VkDeviceMemory, vkFreeMemory> handle_;
  uint64_t bytes_;
  uint32_t type_ = 0;
};

class VulkanBuffer : public Buffer {
 public:
  VulkanBuffer(VkDevice device, Heaps& heaps, uint64_t bytes, MemoryUse use);

  std::byte* mapped() const override { return mapped_; }
  void invalidate(uint64_t offset, uint64_t bytes) const override;
  VkBuffer handle() const { return buffer_; }

 private:
  VkDevice device_;
  std::unique_ptr<Memory> memory_;
  Owned<VkBuffer, vkDestroyBuffer> buffer_;
  std::byte* mapped_ = nullptr;
};

}  // namespace tfdml::hal::vulkan
