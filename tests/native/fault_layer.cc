// A Vulkan layer that makes the driver fail, and times submissions.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <deque>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "layer.h"

Controls controls;

// The objects of one device all start with the same pointer.
Device& device_of(void* object) {
  static auto& mutex = *new std::mutex;
  static auto& devices = *new std::map<void*, Device>;
  std::lock_guard lock(mutex);
  return devices[*static_cast<void**>(object)];
}

namespace {

using Clock = std::chrono::steady_clock;

bool strikes(Number& countdown) { return countdown > 0 && --countdown == 0; }

bool allocation_fails() {
  if (controls.allocations_left > 0 && !strikes(controls.allocations_left)) return false;
  return controls.failures_left > 0 && controls.failures_left-- > 0;
}

template <class Info>
Info* take_link(const void* chain, VkStructureType type) {
  auto* info = static_cast<Info*>(const_cast<void*>(chain));
  while (info->sType != type || info->function != VK_LAYER_LINK_INFO) {
    info = static_cast<Info*>(const_cast<void*>(info->pNext));
  }
  return info;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* created) {
  auto& link = take_link<VkLayerInstanceCreateInfo>(info->pNext,
                                                    VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                   ->u.pLayerInfo;
  find_next = link->pfnNextGetInstanceProcAddr;
  link = link->pNext;
  instance = VK_NULL_HANDLE;
  VkResult result = NEXT_OF_INSTANCE(vkCreateInstance)(info, allocator, created);
  instance = *created;
  return result;
}

VkResult create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* created) {
  if (controls.opening_fails) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  auto& link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          ->u.pLayerInfo;
  PFN_vkGetDeviceProcAddr find = link->pfnNextGetDeviceProcAddr;
  link = link->pNext;
  for (auto* each = static_cast<const VkBaseInStructure*>(info->pNext); each; each = each->pNext) {
    if (controls.is_harsh && each->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) {
      reinterpret_cast<VkPhysicalDeviceVulkan12Features*>(const_cast<VkBaseInStructure*>(each))
          ->bufferDeviceAddress = true;
    }
  }
  VkResult result = NEXT_OF_INSTANCE(vkCreateDevice)(adapter, info, allocator, created);
  if (result == VK_SUCCESS) {
    device_of(*created).handle = *created;
    device_of(*created).find = find;
  }
  return result;
}

void destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (controls.tells_of_closing) std::puts("the device is destroyed");
  NEXT(device_of(handle), vkDestroyDevice)(handle, allocator);
}

void destroy_instance(VkInstance handle, const VkAllocationCallbacks* allocator) {
  if (controls.tells_of_closing) std::puts("the instance is destroyed");
  NEXT_OF_INSTANCE(vkDestroyInstance)(handle, allocator);
}

uint64_t value_of(const VkSubmitInfo& submit) {
  return static_cast<const VkTimelineSemaphoreSubmitInfo*>(submit.pNext)->pSignalSemaphoreValues[0];
}

// From another thread, so that the plugin runs ahead of the device as far as it would otherwise. A
// batch starts when it is submitted or when the one before it ends.
void time_submission(Device& device, const VkSubmitInfo& submit) {
  static std::thread& previous = *new std::thread;
  static Clock::time_point previous_end;
  uint64_t value = value_of(submit);
  previous = std::thread([&device, value, semaphore = submit.pSignalSemaphores[0],
                          submitted = Clock::now(), before = std::move(previous)]() mutable {
    if (before.joinable()) before.join();
    std::clock_t processor_start = std::clock();
    VkSemaphoreWaitInfo wait{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &value};
    NEXT(device, vkWaitSemaphores)(device.handle, &wait, UINT64_MAX);
    Clock::time_point start = std::max(submitted, previous_end);
    previous_end = Clock::now();
    int64_t lasted = std::chrono::nanoseconds(previous_end - start).count();
    if (lasted > controls.longest_nanoseconds) controls.longest_nanoseconds = lasted;
    int64_t used = (std::clock() - processor_start) * (1'000'000'000 / CLOCKS_PER_SEC);
    if (used > controls.most_processor_nanoseconds) controls.most_processor_nanoseconds = used;
    ++controls.timed;
  });
}

VkResult queue_submit(VkQueue queue, uint32_t count, const VkSubmitInfo* submits, VkFence fence) {
  Device& device = device_of(queue);
  if (controls.any_call_allocates && allocation_fails()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (strikes(controls.submissions_left)) device.lost = true;
  VkSubmitInfo submit = *submits;
  if (device.lost) {
    if (controls.manner == kAtSubmit) return VK_ERROR_DEVICE_LOST;
    if (controls.manner != kSilently) return VK_SUCCESS;
    submit.commandBufferCount = 0;  // Vulkan lets a wait on a lost device succeed.
  }
  pace_submission(value_of(submit));
  if (controls.timing) time_submission(device, submit);
  return NEXT(device, vkQueueSubmit)(queue, count, &submit, fence);
}

template <class Function>
struct Intercept;

template <class Object, class... Arguments>
struct Intercept<VkResult (*)(Object, Arguments...)> {
  // `verdict` returns the failure to report, or success to let the call through.
  template <auto name, auto verdict>
  static VkResult call(Object object, Arguments... arguments) {
    Device& device = device_of(object);
    if (VkResult failure = verdict(device)) return failure;
    auto next =
        reinterpret_cast<VkResult (*)(Object, Arguments...)>(device.find(device.handle, name()));
    return next(object, arguments...);
  }
};

VkResult as_a_poll(Device& device) {
  return device.lost && controls.manner <= kAtWait ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}
VkResult wait_for_semaphore(VkDevice handle, const VkSemaphoreWaitInfo* info, uint64_t patience) {
  if (VkResult failure = as_a_poll(device_of(handle))) return failure;
  await_pace(info->pValues[0]);
  return NEXT(device_of(handle), vkWaitSemaphores)(handle, info, patience);
}
VkResult read_semaphore(VkDevice handle, VkSemaphore semaphore, uint64_t* value) {
  if (VkResult failure = as_a_poll(device_of(handle))) return failure;
  VkResult result = NEXT(device_of(handle), vkGetSemaphoreCounterValue)(handle, semaphore, value);
  *value = paced(*value);
  return result;
}

VkResult as_an_object(Device&) {
  return controls.any_call_allocates && allocation_fails() ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                           : VK_SUCCESS;
}

VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (allocation_fails()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return allocate_on_card(handle, info, allocator, memory);
}

VkResult map_memory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void** pointer) {
  if (VkResult failure = as_an_object(device_of(handle))) return failure;
  return map_on_card(handle, memory, offset, size, flags, pointer);
}

VkResult fault_info(VkDevice, VkDeviceFaultCountsEXT* counts, VkDeviceFaultInfoEXT* info) {
  std::strcpy(info->description, "a played fault");
  info->pAddressInfos[0] = {VK_DEVICE_FAULT_ADDRESS_TYPE_WRITE_INVALID_EXT, 0xbad000, 4096};
  counts->addressInfoCount = 1;
  counts->vendorInfoCount = 0;
  return VK_SUCCESS;
}

auto& kept_mutex = *new std::mutex;
auto& kept_modules = *new std::deque<std::vector<uint32_t>>;

// Plays a driver that advertises matrix units or 16-bit types falsely, or has no float controls.
VkResult create_shader_module(VkDevice handle, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* created) {
  constexpr uint32_t kHeaderWords = 5, kMatrixMultiplyAdd = 4459, kCopyObject = 83;
  constexpr uint32_t kCapability = 17, kFloat16 = 9, kKeepsDenormals = 4464,
                     kKeepsSpecialValues = 4466;
  Device& device = device_of(handle);
  if (VkResult failure = as_an_object(device)) return failure;
  const uint32_t* word = info->pCode + kHeaderWords;
  std::vector<uint32_t> code(info->pCode, word);
  for (; word < info->pCode + info->codeSize / 4; word += *word >> 16) {
    if (controls.lacks_float_controls && (*word & 0xffff) == kCapability &&
        (word[1] == kKeepsDenormals || word[1] == kKeepsSpecialValues)) {
      return VK_ERROR_UNKNOWN;
    }
    if (controls.spoils_halves && (*word & 0xffff) == kCapability && word[1] == kFloat16) {
      return VK_ERROR_UNKNOWN;
    }
    if ((*word & 0xffff) != kMatrixMultiplyAdd || controls.matrix_fault == kSound) {
      code.insert(code.end(), word, word + (*word >> 16));
    } else if (controls.matrix_fault == kAddsNothing) {
      code.insert(code.end(), {4 << 16 | kCopyObject, word[1], word[2], word[5]});
    } else {
      return VK_ERROR_UNKNOWN;
    }
  }
  if (controls.keeps_modules) {
    std::lock_guard lock(kept_mutex);
    kept_modules.push_back(code);
  }
  if (controls.is_harsh) code = harshened(code);
  VkShaderModuleCreateInfo changed = *info;
  changed.pCode = code.data();
  changed.codeSize = 4 * code.size();
  return NEXT(device, vkCreateShaderModule)(handle, &changed, allocator, created);
}

void push_descriptors(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                      uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
  for (uint32_t i = 0; controls.missing_bytes && i < count; ++i) {
    if (writes[i].descriptorType != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) continue;
    for (uint32_t j = 0; j < writes[i].descriptorCount; ++j) {
      const_cast<VkDescriptorBufferInfo&>(writes[i].pBufferInfo[j]).range -= controls.missing_bytes;
    }
  }
  NEXT(device_of(commands), vkCmdPushDescriptorSetKHR)(commands, point, layout, set, count, writes);
}

#define INTERCEPT(function, verdict) \
  if (name == #function)             \
  return untyped(&Intercept<PFN_##function>::call<+[] { return #function; }, verdict>)

PFN_vkVoidFunction find_of_device(VkDevice device, const char* text);

PFN_vkVoidFunction own_function(std::string_view name) {
  if (name == "vkGetDeviceProcAddr") return untyped(find_of_device);
  if (name == "vkQueueSubmit") return untyped(queue_submit);
  if (name == "vkCreateShaderModule") return untyped(create_shader_module);
  if (name == "vkCmdPushDescriptorSetKHR") return untyped(push_descriptors);
  if (name == "vkWaitSemaphores") return untyped(wait_for_semaphore);
  if (name == "vkGetSemaphoreCounterValue") return untyped(read_semaphore);
  if (name == "vkAllocateMemory") return untyped(allocate_memory);
  if (name == "vkMapMemory") return untyped(map_memory);
  if (name == "vkDestroyDevice") return untyped(destroy_device);
  if (name == "vkGetDeviceFaultInfoEXT") return untyped(fault_info);
  INTERCEPT(vkCreateBuffer, as_an_object);
  INTERCEPT(vkBindBufferMemory, as_an_object);
  INTERCEPT(vkCreateCommandPool, as_an_object);
  INTERCEPT(vkCreateQueryPool, as_an_object);
  INTERCEPT(vkAllocateCommandBuffers, as_an_object);
  INTERCEPT(vkBeginCommandBuffer, as_an_object);
  INTERCEPT(vkEndCommandBuffer, as_an_object);
  INTERCEPT(vkCreateComputePipelines, as_an_object);
  if (PFN_vkVoidFunction own = slow_card_function(name)) return own;
  return card_function(name);
}

PFN_vkVoidFunction find_of_device(VkDevice device, const char* text) {
  PFN_vkVoidFunction own = own_function(text);
  return own ? own : device_of(device).find(device, text);
}

PFN_vkVoidFunction find_of_instance(VkInstance handle, const char* text) {
  std::string_view name = text;
  if (name == "vkGetInstanceProcAddr") return untyped(find_of_instance);
  if (name == "vkCreateInstance") return untyped(create_instance);
  if (name == "vkCreateDevice") return untyped(create_device);
  if (name == "vkDestroyInstance") return untyped(destroy_instance);
  if (PFN_vkVoidFunction own = own_function(name)) return own;
  return find_next ? find_next(handle, text) : nullptr;
}

}  // namespace

// Null past the last.
EXPORT const uint32_t* kept_module(size_t index, size_t* words) {
  std::lock_guard lock(kept_mutex);
  if (index >= kept_modules.size()) return nullptr;
  *words = kept_modules[index].size();
  return kept_modules[index].data();
}

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = find_of_instance;
  interface->pfnGetDeviceProcAddr = find_of_device;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
