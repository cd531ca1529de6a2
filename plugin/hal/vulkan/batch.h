#pragma once

#include "hal/vulkan/buffer.h"

namespace tfdml::hal::vulkan {

// A command buffer, with the storage that its commands use. It is reused once it has run.
class Batch {
 public:
  Batch(VkDevice device, Heaps& heaps, uint32_t queue_family);

  void begin();
  void end();
  VkCommandBuffer commands() const { return commands_; }

  VkDescriptorBufferInfo store_parameters(std::span<const std::byte> parameters);
  // A lost device may release its waiters as if all were well, with the work undone.
  bool has_run() const;
  void barrier();
  void timestamp();
  // In ticks of the device's clock.
  std::vector<uint64_t> read_timestamps() const;

 private:
  std::byte* receipt() const { return parameters_.mapped() + kMaxBatchParameterBytes; }

  VkDevice device_;
  Owned<VkCommandPool, vkDestroyCommandPool> pool_;
  Owned<VkQueryPool, vkDestroyQueryPool> queries_;
  VulkanBuffer parameters_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  uint32_t parameter_bytes_ = 0;
  uint32_t timestamps_ = 0;
};

}  // namespace tfdml::hal::vulkan
