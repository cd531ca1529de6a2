// The half of the layer that passes lavapipe off as a card with other memory, limits or drivers.
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "layer.h"

namespace {

constexpr VkDeviceSize kMiB = 1 << 20;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags kVisible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags kCoherent = kVisible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = kVisible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

// Smaller than life, so that tests can fill them.
VkPhysicalDeviceMemoryProperties played_memory() {
  constexpr VkMemoryHeapFlags kLocalHeap = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
  if (controls.card == kIncoherentCache) {
    return {2, {{kLocal | kCoherent, 0}, {kLocal | kCached, 0}}, 1, {{512 * kMiB, kLocalHeap}}};
  }
  return {4,
          {{kLocal, 0}, {kCoherent, 1}, {kLocal | kCoherent, 2}, {kCoherent | kCached, 1}},
          3,
          {{(controls.card == kApu ? 48 : 128) * kMiB, kLocalHeap},
           {512 * kMiB, 0},
           {64 * kMiB, kLocalHeap}}};
}

struct Allocation {
  VkMemoryType type;
  VkDeviceSize bytes;
  std::byte* real = nullptr;
  std::vector<std::byte> cache = {};  // What the host sees of memory that is not coherent.
};
auto& allocations_mutex = *new std::mutex;
auto& allocations = *new std::map<VkDeviceMemory, Allocation>;

template <class Struct>
Struct* find_in(void* chain, VkStructureType type) {
  auto* link = static_cast<VkBaseOutStructure*>(chain);
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<Struct*>(link);
}
#define IN_CHAIN(chain, Name, NAME) \
  find_in<VkPhysicalDevice##Name>(chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##NAME)

void properties(VkPhysicalDevice adapter, VkPhysicalDeviceProperties* found) {
  NEXT_OF_INSTANCE(vkGetPhysicalDeviceProperties)(adapter, found);
  if (controls.card == kItself) return;
  found->deviceType = controls.card == kSmallBar ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                                                 : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

void chained_properties(VkPhysicalDevice adapter, VkPhysicalDeviceProperties2* found) {
  NEXT_OF_INSTANCE(vkGetPhysicalDeviceProperties2)(adapter, found);
  properties(adapter, &found->properties);
  auto* v11 = IN_CHAIN(found, Vulkan11Properties, VULKAN_1_1_PROPERTIES);
  if (v11 && controls.largest_allocation)
    v11->maxMemoryAllocationSize = controls.largest_allocation;
  auto* floats = IN_CHAIN(found, FloatControlsProperties, FLOAT_CONTROLS_PROPERTIES);
  // As real cards do. lavapipe keeps them unasked, and harshened() takes the request out.
  if (floats && controls.is_harsh) floats->shaderDenormPreserveFloat16 = true;
  if (floats && controls.lacks_float_controls) *floats = {floats->sType, floats->pNext};
  auto* driver = IN_CHAIN(found, DriverProperties, DRIVER_PROPERTIES);
  if (driver && controls.first_driver) {
    static VkPhysicalDevice first = adapter;
    int64_t id = adapter == first ? controls.first_driver : controls.later_driver;
    driver->driverID = static_cast<VkDriverId>(id);
    std::strcpy(driver->driverName, adapter == first ? "first" : "later");
  }
}

VkResult extensions(VkPhysicalDevice adapter, const char* layer, uint32_t* count,
                    VkExtensionProperties* found) {
  VkResult result =
      NEXT_OF_INSTANCE(vkEnumerateDeviceExtensionProperties)(adapter, layer, count, found);
  // In place of one that the plugin has no use for.
  for (uint32_t i = 0; found && controls.reports_faults && i < *count; ++i) {
    if (found[i].extensionName == std::string_view("VK_KHR_multiview")) {
      std::strcpy(found[i].extensionName, "VK_EXT_device_fault");
    }
  }
  return result;
}

void memory_properties(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties* found) {
  NEXT_OF_INSTANCE(vkGetPhysicalDeviceMemoryProperties)(adapter, found);
  if (controls.card != kItself) *found = played_memory();
}

void chained_memory_properties(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties2* found) {
  NEXT_OF_INSTANCE(vkGetPhysicalDeviceMemoryProperties2)(adapter, found);
  memory_properties(adapter, &found->memoryProperties);
  auto* budgets = IN_CHAIN(found, MemoryBudgetPropertiesEXT, MEMORY_BUDGET_PROPERTIES_EXT);
  for (uint32_t i = 0; budgets && i < found->memoryProperties.memoryHeapCount; ++i) {
    if (controls.card != kItself) budgets->heapBudget[i] = played_memory().memoryHeaps[i].size;
    if (controls.budget) budgets->heapBudget[i] = controls.budget;
  }
}

void requirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* found) {
  NEXT(device_of(device), vkGetBufferMemoryRequirements)(device, buffer, found);
  if (controls.card != kItself) found->memoryTypeBits = (1 << played_memory().memoryTypeCount) - 1;
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  std::lock_guard lock(allocations_mutex);
  if (auto gone = allocations.extract(memory)) {
    controls.heap_bytes[gone.mapped().type.heapIndex] -= gone.mapped().bytes;
  }
  NEXT(device_of(device), vkFreeMemory)(device, memory, allocator);
}

VkResult invalidate(VkDevice, uint32_t, const VkMappedMemoryRange* range) {
  std::lock_guard lock(allocations_mutex);
  Allocation& allocation = allocations.at(range->memory);
  VkDeviceSize end = range->offset + range->size;
  if (range->offset % 256 || end > allocation.bytes || (end % 256 && end != allocation.bytes)) {
    return VK_ERROR_UNKNOWN;
  }
  std::memcpy(&allocation.cache[range->offset], allocation.real + range->offset, range->size);
  ++controls.invalidations;
  return VK_SUCCESS;
}

}  // namespace

VkResult allocate_on_card(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  auto next = NEXT(device_of(device), vkAllocateMemory);
  if (controls.card == kItself) return next(device, info, allocator, memory);
  VkMemoryType type = played_memory().memoryTypes[info->memoryTypeIndex];
  // Windows' drivers overfill a heap, and page. Only the card's own memory refuses here.
  if (controls.card == kSmallBar && type.heapIndex == 0 &&
      controls.heap_bytes[0] + info->allocationSize > played_memory().memoryHeaps[0].size) {
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  if (VkResult failure = next(device, &real, allocator, memory)) return failure;
  std::lock_guard lock(allocations_mutex);
  allocations[*memory] = {type, info->allocationSize};
  controls.heap_bytes[type.heapIndex] += info->allocationSize;
  return VK_SUCCESS;
}

VkResult map_on_card(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                     VkMemoryMapFlags flags, void** pointer) {
  VkResult result =
      NEXT(device_of(device), vkMapMemory)(device, memory, offset, size, flags, pointer);
  if (result != VK_SUCCESS || controls.card == kItself) return result;
  std::lock_guard lock(allocations_mutex);
  Allocation& allocation = allocations.at(memory);
  if (!(allocation.type.propertyFlags & kVisible)) return VK_ERROR_MEMORY_MAP_FAILED;
  if ((allocation.type.propertyFlags & kCoherent) == kCoherent) return result;
  allocation.real = static_cast<std::byte*>(*pointer);
  allocation.cache.assign(allocation.bytes, std::byte{0xff});
  *pointer = allocation.cache.data();
  return result;
}

PFN_vkVoidFunction card_function(std::string_view name) {
  if (name == "vkGetPhysicalDeviceProperties") return untyped(properties);
  if (name == "vkGetPhysicalDeviceProperties2") return untyped(chained_properties);
  if (name == "vkEnumerateDeviceExtensionProperties") return untyped(extensions);
  if (name == "vkGetPhysicalDeviceMemoryProperties") return untyped(memory_properties);
  if (name == "vkGetPhysicalDeviceMemoryProperties2") return untyped(chained_memory_properties);
  if (name == "vkGetBufferMemoryRequirements") return untyped(requirements);
  if (name == "vkFreeMemory") return untyped(free_memory);
  if (name == "vkInvalidateMappedMemoryRanges") return untyped(invalidate);
  return nullptr;
}
