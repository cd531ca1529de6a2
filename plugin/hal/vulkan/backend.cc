// Loads Vulkan and lists its adapters.

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/library.h"
#include "hal/backends.h"
#include "hal/vulkan/features.h"

namespace tfdml::hal {
namespace vulkan {
namespace {

#ifdef _WIN32
constexpr char kLoader[] = "vulkan-1.dll";
#else
constexpr char kLoader[] = "libvulkan.so.1";
#endif

struct Loader {
  PFN_vkGetInstanceProcAddr find = nullptr;
  VkInstance instance = VK_NULL_HANDLE;

  void load_functions() {
    auto lookup = [](void* self, const char* name) -> GLADapiproc {
      auto* loader = static_cast<Loader*>(self);
      PFN_vkVoidFunction function = loader->find(loader->instance, name);
      return function ? function : loader->find(VK_NULL_HANDLE, name);
    };
    if (gladLoadVulkanUserPtr(nullptr, lookup, this) < GLAD_MAKE_VERSION(1, 2)) {
      throw Error(ErrorCode::kFailedPrecondition, "the Vulkan loader is older than 1.2");
    }
  }
};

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

Adapter describe(VkInstance instance, VkPhysicalDevice handle) {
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
    adapter.features = read_features(instance, handle);
  }
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(handle, &memory);
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) {
      adapter.memory_bytes = std::max<uint64_t>(adapter.memory_bytes, heap.size);
    }
  }
  return adapter;
}

class VulkanBackend : public Backend {
 public:
  VulkanBackend() {
    if (Library library = load_system_library(kLoader)) {
      loader_.find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
          find_symbol(library, "vkGetInstanceProcAddr"));
    }
    if (!loader_.find) {
      throw Error(ErrorCode::kFailedPrecondition, "the Vulkan loader (", kLoader,
                  ") is not installed");
    }
  }
  ~VulkanBackend() override { stop(); }

  std::vector<Adapter> enumerate() override {
    std::vector<Adapter> adapters;
    for (VkPhysicalDevice handle : physical_devices()) {
      adapters.push_back(describe(loader_.instance, handle));
      adapters.back().handle = adapters.size() - 1;
    }
    std::ranges::stable_sort(adapters, [](const Adapter& a, const Adapter& b) {
      return a.kind != b.kind ? a.kind < b.kind : a.memory_bytes > b.memory_bytes;
    });
    // Programs import TensorFlow and then fork. Workers that inherited an instance would share its
    // driver's files, and through them one another's memory.
    if (!has_opened_) stop();
    return adapters;
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    std::vector<VkPhysicalDevice> handles = physical_devices();
    if (adapter.handle >= handles.size() ||
        describe(loader_.instance, handles[adapter.handle]).name != adapter.name) {
      throw Error(ErrorCode::kFailedPrecondition, "the adapters have changed since the start");
    }
    has_opened_ = true;
    return open_device(handles[adapter.handle], adapter.features);
  }

 private:
  void start() {
    if (loader_.instance) return;
    loader_.load_functions();
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .pEngineName = "tensorflow-directml",
                                  .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application};
    VkResult result = vkCreateInstance(&info, nullptr, &loader_.instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
      throw Error(ErrorCode::kFailedPrecondition, "no Vulkan driver is installed");
    }
    check(result, "starting Vulkan");
    loader_.load_functions();
  }

  void stop() {
    if (loader_.instance) vkDestroyInstance(std::exchange(loader_.instance, {}), nullptr);
  }

  std::vector<VkPhysicalDevice> physical_devices() {
    start();
    std::vector<VkPhysicalDevice> handles(64);
    auto count = static_cast<uint32_t>(handles.size());
    VkResult result = vkEnumeratePhysicalDevices(loader_.instance, &count, handles.data());
    // This is how the loader says that its drivers found no hardware.
    if (result == VK_ERROR_INITIALIZATION_FAILED) return {};
    check(result, "listing adapters");
    handles.resize(count);
    return handles;
  }

  bool has_opened_ = false;
  Loader loader_;
};

}  // namespace

void check(VkResult result, const char* action) {
  if (result >= VK_SUCCESS) return;
  if (result == VK_ERROR_DEVICE_LOST) {
    throw DeviceLost("the driver reset it or it stopped responding (VK_ERROR_DEVICE_LOST)");
  }
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY ||
      result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED) {
    throw Error(ErrorCode::kResourceExhausted, "the driver ran out of memory while ", action);
  }
  throw Error(ErrorCode::kInternal, "Vulkan error ", result, " while ", action);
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

}  // namespace vulkan

std::unique_ptr<Backend> load_vulkan() { return std::make_unique<vulkan::VulkanBackend>(); }

}  // namespace tfdml::hal
