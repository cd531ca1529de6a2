#include "hal/vulkan/buffer.h"

#include "base/error.h"

namespace tfdml::hal::vulkan {

Memory::Memory(VkDevice device, Heaps& heaps, const VkMemoryRequirements& requirements,
               MemoryUse use)
    : heaps_(heaps), handle_(device), bytes_(requirements.size) {
  std::vector<uint32_t> types = heaps.types_for(use, requirements.memoryTypeBits);
  if (types.empty()) throw Error(ErrorCode::kInternal, "the adapter has no suitable memory type");
  for (uint32_t type : types) {
    if (!heaps.take(type, bytes_)) continue;
    try {
      VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, bytes_, type};
      handle_.create(vkAllocateMemory, info, "allocating a buffer");
      type_ = type;
      return;
    } catch (const Error& error) {
      heaps.give_back(type, bytes_);
      if (error.code() != ErrorCode::kResourceExhausted) throw;
    }
  }
  check(VK_ERROR_OUT_OF_DEVICE_MEMORY, "allocating a buffer");
}

VulkanBuffer::VulkanBuffer(VkDevice device, Heaps& heaps, uint64_t bytes, MemoryUse use)
    : device_(device), buffer_(device) {
  VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
  if (use == MemoryUse::kTensors) usage |= VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  if (use == MemoryUse::kParameters) usage |= VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
  buffer_.create(vkCreateBuffer, info, "creating a buffer");
  VkMemoryRequirements requirements;
  vkGetBufferMemoryRequirements(device, buffer_, &requirements);
  memory_ = std::make_unique<Memory>(device, heaps, requirements, use);
  check(vkBindBufferMemory(device, buffer_, memory_->handle(), 0), "binding a buffer");
  if (use == MemoryUse::kTensors) return;

  void* pointer = nullptr;
  check(vkMapMemory(device, memory_->handle(), 0, VK_WHOLE_SIZE, 0, &pointer), "mapping a buffer");
  // lavapipe reports success when it is out of memory, and hands over mmap's failure value.
  if (reinterpret_cast<intptr_t>(pointer) == -1) {
    check(VK_ERROR_MEMORY_MAP_FAILED, "mapping a buffer");
  }
  mapped_ = static_cast<std::byte*>(pointer);
}

void VulkanBuffer::invalidate(uint64_t offset, uint64_t bytes) const {
  if (memory_->is_coherent()) return;
  constexpr uint64_t kAtom = 256;  // The largest nonCoherentAtomSize that Vulkan allows.
  uint64_t begin = offset / kAtom * kAtom;
  uint64_t end = std::min((offset + bytes + kAtom - 1) / kAtom * kAtom, memory_->bytes());
  VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory_->handle(),
                            begin, end - begin};
  check(vkInvalidateMappedMemoryRanges(device_, 1, &range), "reading a result");
}

}  // namespace tfdml::hal::vulkan
