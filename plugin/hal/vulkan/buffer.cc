#include "hal/vulkan/buffer.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace tfdml::hal::vulkan {

MemoryNeeds needs_of(MemoryKind kind) {
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  if (kind == MemoryKind::kDevice) return {kLocal, 0, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT};
  if (kind == MemoryKind::kUpload) return {kMappable, 0, kLocal};
  return {kMappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 0};
}

std::vector<uint32_t> memory_types(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                                   const MemoryNeeds& needs) {
  // Other flags mark memory that needs a feature which the device is not opened with.
  constexpr VkMemoryPropertyFlags kOrdinary =
      kMappable | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  std::vector<uint32_t> types;
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    VkMemoryPropertyFlags flags = memory.memoryTypes[i].propertyFlags;
    if ((allowed >> i & 1) && (flags & needs.required) == needs.required && !(flags & ~kOrdinary)) {
      types.push_back(i);
    }
  }
  std::ranges::stable_sort(types, {}, [&](uint32_t i) {
    VkMemoryPropertyFlags flags = memory.memoryTypes[i].propertyFlags;
    return std::popcount(flags & needs.avoided) - std::popcount(flags & needs.preferred);
  });
  return types;
}

VulkanBuffer::VulkanBuffer(VkDevice device, const VkPhysicalDeviceMemoryProperties& memory,
                           uint64_t bytes, VkBufferUsageFlags usage, const MemoryNeeds& needs)
    : memory_(device), buffer_(device) {
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
  buffer_.create(vkCreateBuffer, info, "creating a buffer");
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device, buffer_, &requirements);

  std::vector<uint32_t> types = memory_types(memory, requirements.memoryTypeBits, needs);
  if (types.empty()) throw Error(ErrorCode::kInternal, "the adapter has no suitable memory type");
  for (uint32_t type : types) {
    try {
      VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                      requirements.size, type};
      memory_.create(vkAllocateMemory, allocation, "allocating a buffer");
      break;
    } catch (const Error& error) {
      if (type == types.back() || error.code() != ErrorCode::kResourceExhausted) throw;
    }
  }
  check(vkBindBufferMemory(device, buffer_, memory_, 0), "binding a buffer");

  if (needs.required & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
    void* pointer = nullptr;
    check(vkMapMemory(device, memory_, 0, VK_WHOLE_SIZE, 0, &pointer), "mapping a buffer");
    // lavapipe reports success when it is out of memory, and hands over mmap's failure value.
    if (reinterpret_cast<intptr_t>(pointer) == -1) {
      check(VK_ERROR_MEMORY_MAP_FAILED, "mapping a buffer");
    }
    mapped_ = static_cast<std::byte*>(pointer);
  }
}

}  // namespace tfdml::hal::vulkan
