// What the parts of the Vulkan layer share. tests/reliability/layer.py steers it.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include <atomic>
#include <string_view>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

using Number = std::atomic<int64_t>;

enum Manner { kAtSubmit, kAtWait, kSilently, kByHanging };
enum MatrixFault { kSound, kAddsNothing, kDoesNotCompile };
enum Card { kItself, kApu, kSmallBar, kIncoherentCache };

// A countdown strikes at the call that brings it to zero.
struct Controls {
  Number submissions_left, manner;
  Number allocations_left, failures_left, any_call_allocates;
  Number opening_fails, budget, matrix_fault;
  Number timing, timed, longest_nanoseconds, most_processor_nanoseconds;
  Number dispatch_nanoseconds, busy_nanoseconds, idle_nanoseconds;

  Number card, largest_allocation, lacks_float_controls, reports_faults, tells_of_closing;
  Number first_driver, later_driver;  // As VkDriverId. Zero leaves it.
  Number heap_bytes[3], invalidations;
  Number keeps_modules, spoils_halves;
  // The first is set before a device is made. The last takes bytes off the end of each tensor.
  Number is_harsh, has_strayed, missing_bytes;
};
EXPORT Controls controls;

struct Device {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr find;
  std::atomic<bool> lost = false;
};

// Of any object that belongs to a device.
Device& device_of(void* object);

inline VkInstance instance;
inline PFN_vkGetInstanceProcAddr find_next;

#define NEXT(device, name) reinterpret_cast<PFN_##name>((device).find((device).handle, #name))
#define NEXT_OF_INSTANCE(name) reinterpret_cast<PFN_##name>(find_next(instance, #name))

PFN_vkVoidFunction untyped(auto* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// In played_card.cc.
PFN_vkVoidFunction card_function(std::string_view name);
VkResult allocate_on_card(VkDevice device, const VkMemoryAllocateInfo* info,
                          const VkAllocationCallbacks* allocator, VkDeviceMemory* memory);
VkResult map_on_card(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                     VkMemoryMapFlags flags, void** pointer);

// In slow_card.cc. Each takes a value of the timeline semaphore.
PFN_vkVoidFunction slow_card_function(std::string_view name);
void pace_submission(uint64_t value);
void await_pace(uint64_t value);
uint64_t paced(uint64_t value);

// In harsh_driver.cc.
std::vector<uint32_t> harshened(const std::vector<uint32_t>& code);
