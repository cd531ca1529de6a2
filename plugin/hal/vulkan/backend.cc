// Loads Vulkan, and keeps its instance.

#include "base/error.h"
#include "base/library.h"
#include "hal/backends.h"
#include "hal/vulkan/adapters.h"
#include "hal/vulkan/debug.h"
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

class VulkanBackend : public Backend {
 public:
  explicit VulkanBackend(bool debug) : debug_(debug) {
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

  std::vector<Adapter> enumerate() override { return describe_adapters(physical_devices()); }

  void examine(Adapter& adapter, bool asks_for_matrices) override {
    VkPhysicalDevice handle = find(adapter);
    adapter.features = read_features(loader_.instance, handle, asks_for_matrices);
  }

  // Programs import TensorFlow and then fork. Workers that inherited an instance would share its
  // driver's files, and through them one another's memory.
  void rest() override {
    if (!has_opened_) stop();
  }

  std::unique_ptr<Device> open(const Adapter& adapter) override {
    VkPhysicalDevice handle = find(adapter);
    has_opened_ = true;
    return open_device(handle, adapter.features, debug_);
  }

  void close() override { stop(); }

 private:
  VkPhysicalDevice find(const Adapter& adapter) {
    std::vector<VkPhysicalDevice> handles = physical_devices();
    if (adapter.handle >= handles.size() ||
        describe_adapters({&handles[adapter.handle], 1})[0].name != adapter.name) {
      throw Error(ErrorCode::kFailedPrecondition, "the adapters have changed since the start");
    }
    return handles[adapter.handle];
  }

  void start() {
    if (loader_.instance) return;
    loader_.load_functions();
    VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .pEngineName = "tensorflow-directml",
                                  .apiVersion = VK_API_VERSION_1_3};
    std::vector<const char*> layers = debug_ ? debug_layers() : std::vector<const char*>{};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                              .pApplicationInfo = &application,
                              .enabledLayerCount = static_cast<uint32_t>(layers.size()),
                              .ppEnabledLayerNames = layers.data()};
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

  bool debug_;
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

}  // namespace vulkan

std::unique_ptr<Backend> load_vulkan(bool debug) {
  return std::make_unique<vulkan::VulkanBackend>(debug);
}

}  // namespace tfdml::hal
