#include "hal/vulkan/adapters.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "hal/vulkan/heaps.h"

namespace tfdml::hal::vulkan {
namespace {

std::string why_unusable(VkPhysicalDevice adapter, const VkPhysicalDeviceProperties& properties) {
  if (properties.apiVersion < VK_API_VERSION_1_2) return "its driver is older than Vulkan 1.2";
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(adapter, &features);
  if (!features.shaderInt64) return "its shaders lack 64-bit integers";
  if (!has_extension(adapter, "VK_KHR_push_descriptor")) {
    return "its driver lacks VK_KHR_push_descriptor";
  }
  if (properties.limits.maxPerStageDescriptorStorageBuffers < kMaxBindings ||
      properties.limits.maxComputeWorkGroupInvocations < 256 ||
      properties.limits.maxComputeSharedMemorySize < 32 * 1024) {
    return "its compute limits are too low";
  }
  return compute_queue_family(adapter) < 0 ? "it has no compute queue" : "";
}

Adapter describe(VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(handle, &properties);
  Adapter adapter;
  adapter.name = properties.deviceName;
  adapter.backend = "vulkan";
  adapter.vendor_id = properties.vendorID;
  adapter.device_id = properties.deviceID;
  adapter.kind = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? AdapterKind::kSoftware
                 : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                     ? AdapterKind::kDiscrete
                     : AdapterKind::kIntegrated;
  adapter.unusable = why_unusable(handle, properties);

  if (properties.apiVersion >= VK_API_VERSION_1_2) {
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(handle, &chain);
    adapter.driver = concat(driver.driverName, " ", driver.driverInfo);
  }
  adapter.memory_bytes = Heaps(handle).size();
  return adapter;
}

// Which card an adapter is, and whose driver shows it.
struct Identity {
  VkPhysicalDeviceIDProperties card{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};

  explicit Identity(VkPhysicalDevice handle) {
    card.pNext = &driver;
    VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &card};
    vkGetPhysicalDeviceProperties2(handle, &chain);
  }

  // Lower is better: the driver that most of a vendor's users run is the best tested.
  std::pair<int, int> rank() const {
    VkDriverId id = driver.driverID;
    bool second = id == VK_DRIVER_ID_AMD_OPEN_SOURCE || id == VK_DRIVER_ID_AMD_PROPRIETARY ||
                  id == VK_DRIVER_ID_MESA_NVK;
    return {id == VK_DRIVER_ID_MESA_DOZEN ? 2 : second, id};
  }

  // One driver never lists a card twice, though it may give two cards one UUID.
  bool gives_way_to(const Identity& other) const {
    bool same_luid = card.deviceLUIDValid && other.card.deviceLUIDValid &&
                     std::ranges::equal(card.deviceLUID, other.card.deviceLUID);
    return other.rank() < rank() &&
           (same_luid || std::ranges::equal(card.deviceUUID, other.card.deviceUUID));
  }
};

}  // namespace

std::vector<Adapter> describe_adapters(std::span<const VkPhysicalDevice> handles) {
  std::vector<Adapter> adapters;
  std::vector<std::pair<size_t, Identity>> usable;
  for (size_t i = 0; i < handles.size(); ++i) {
    adapters.push_back(describe(handles[i]));
    adapters[i].handle = i;
    if (adapters[i].unusable.empty()) usable.emplace_back(i, Identity(handles[i]));
  }
  for (const auto& [i, identity] : usable) {
    for (const auto& [j, other] : usable) {
      if (!identity.gives_way_to(other)) continue;
      adapters[i].unusable = concat("it is also listed under the driver ", adapters[j].driver);
    }
  }
  std::ranges::stable_sort(adapters, [](const Adapter& a, const Adapter& b) {
    return a.kind != b.kind ? a.kind < b.kind : a.memory_bytes > b.memory_bytes;
  });
  return adapters;
}

bool has_extension(VkPhysicalDevice adapter, const char* name) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(adapter, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(adapter, nullptr, &count, extensions.data());
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
    return std::strcmp(extension.extensionName, name) == 0;
  });
}

int compute_queue_family(VkPhysicalDevice adapter) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(adapter, &count, families.data());
  int chosen = -1;
  for (int i = 0; i < static_cast<int>(count); ++i) {
    if (!(families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)) continue;
    // A queue without graphics keeps the desktop responsive, but must have a clock.
    if (!(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) && families[i].timestampValidBits) {
      return i;
    }
    if (chosen < 0) chosen = i;
  }
  return chosen;
}

}  // namespace tfdml::hal::vulkan
