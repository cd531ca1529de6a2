#include "hal/vulkan/heaps.h"

#include <algorithm>

namespace tfdml::hal::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

VkMemoryPropertyFlags required_flags(MemoryUse use) {
  if (use == MemoryUse::kTensors) return 0;
  return use == MemoryUse::kReadbacks ? kVisible : kVisible | kCoherent;
}

// Lower is better.
int drawbacks(MemoryUse use, VkMemoryPropertyFlags flags) {
  bool local = flags & kLocal, visible = flags & kVisible;
  bool coherent = flags & kCoherent, cached = flags & kCached;
  switch (use) {
    case MemoryUse::kTensors:
      return 4 * !local + 2 * cached + visible;
    case MemoryUse::kUploads:
      return local;
    case MemoryUse::kReadbacks:  // Uncached memory is many times slower to read.
      return 2 * !cached + !coherent;
    default:  // Every thread reads the parameters.
      return !local;
  }
}

}  // namespace

Heaps::Heaps(VkPhysicalDevice adapter)
    : adapter_(adapter), has_budget_(has_extension(adapter, "VK_EXT_memory_budget")) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(adapter, &properties);
  vkGetPhysicalDeviceMemoryProperties(adapter, &memory_);
  for (uint32_t i = 0; i < memory_.memoryHeapCount; ++i) tensor_heaps_.push_back(i);
  // An integrated GPU's local heap may be only what the firmware sets aside, and its other heaps
  // are the same memory. A card has a small local heap beside its own, unless its BAR is resizable.
  if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return;
  tensor_heaps_ = {std::ranges::max(tensor_heaps_, {}, [&](uint32_t i) {
    const VkMemoryHeap& heap = memory_.memoryHeaps[i];
    return heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? heap.size : 0;
  })};
}

std::vector<uint32_t> Heaps::types_for(MemoryUse use, uint32_t allowed) const {
  // Other flags mark memory that needs a feature which the device is not opened with.
  constexpr VkMemoryPropertyFlags kOrdinary = kLocal | kVisible | kCoherent | kCached;
  std::vector<uint32_t> types;
  for (uint32_t i = 0; i < memory_.memoryTypeCount; ++i) {
    auto [flags, heap] = memory_.memoryTypes[i];
    if ((allowed >> i & 1) && !(required_flags(use) & ~flags) && !(flags & ~kOrdinary) &&
        (use != MemoryUse::kTensors || std::ranges::count(tensor_heaps_, heap))) {
      types.push_back(i);
    }
  }
  std::ranges::stable_sort(
      types, {}, [&](uint32_t i) { return drawbacks(use, memory_.memoryTypes[i].propertyFlags); });
  return types;
}

bool Heaps::is_coherent(uint32_t type) const {
  return memory_.memoryTypes[type].propertyFlags & kCoherent;
}

uint64_t Heaps::size() const {
  uint64_t bytes = 0;
  for (uint32_t heap : tensor_heaps_) bytes += memory_.memoryHeaps[heap].size;
  return bytes;
}

uint64_t Heaps::budget() const {
  if (!has_budget_) return size() / 10 * 9;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                          &budgets};
  vkGetPhysicalDeviceMemoryProperties2(adapter_, &chain);
  uint64_t bytes = 0;
  for (uint32_t heap : tensor_heaps_) bytes += budgets.heapBudget[heap];
  return bytes;
}

bool Heaps::take(uint32_t type, uint64_t bytes) {
  uint32_t heap = memory_.memoryTypes[type].heapIndex;
  if ((taken_[heap] += bytes) <= memory_.memoryHeaps[heap].size) return true;
  give_back(type, bytes);
  return false;
}

void Heaps::give_back(uint32_t type, uint64_t bytes) {
  taken_[memory_.memoryTypes[type].heapIndex] -= bytes;
}

}  // namespace tfdml::hal::vulkan
