// The layout of the structs through which TensorFlow drives a pluggable device, as far as every
// supported version has them. Later versions only add to their ends.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tf/abi/c_api.h"

namespace tfdml::abi {

// TensorFlow sets `size` to that of its own struct, and the plugin to that of what it filled in.
struct Header {
  size_t size;
  void* extension;
};

struct Version {
  int32_t major_number, minor_number, patch_number;
};

struct Memory {
  Header header;
  void* address;
  uint64_t bytes;
  uint64_t payload;
};

struct AllocatorStats {
  size_t size;
  int64_t allocations, in_use, peak, largest;
  int8_t has_limit;
  int64_t limit, reserved, peak_reserved;
  int8_t has_reservable_limit;
  int64_t reservable_limit, largest_free;
};

struct DeviceInfo {
  Header header;
  int32_t ordinal;
  void* handle;
  const char *name, *vendor, *bus_id;
};

struct DeviceRequest {
  Header header;
  int32_t ordinal;
  DeviceInfo* device;
};

struct DeviceFunctions {
  Header header;
  void *numa_node, *bandwidth, *gflops;
};

struct TimerFunctions {
  Header header;
  uint64_t (*nanoseconds)(void* timer);
};

template <class Result>
struct Request {
  Header header;
  Result* result;
};

using Info = const DeviceInfo*;
using Handle = void*;  // A stream, an event or a timer.

struct Executor {
  Header header;
  void (*allocate)(Info, uint64_t, int64_t, Memory*);
  void (*deallocate)(Info, Memory*);
  void* (*allocate_host)(Info, uint64_t);
  void (*deallocate_host)(Info, void*);
  void *allocate_unified, *deallocate_unified;
  uint8_t (*allocator_stats)(Info, AllocatorStats*);
  uint8_t (*memory_usage)(Info, int64_t* free, int64_t* total);

  void (*create_stream)(Info, Handle*, TF_Status*);
  void (*destroy_stream)(Info, Handle);
  void (*order_streams)(Info, Handle, Handle, TF_Status*);
  void (*stream_status)(Info, Handle, TF_Status*);

  void (*create_event)(Info, Handle*, TF_Status*);
  void (*destroy_event)(Info, Handle);
  int (*event_status)(Info, Handle);
  void (*record_event)(Info, Handle, Handle, TF_Status*);
  void (*wait_for_event)(Info, Handle, Handle, TF_Status*);

  void (*create_timer)(Info, Handle*, TF_Status*);
  void (*destroy_timer)(Info, Handle);
  void (*start_timer)(Info, Handle, Handle, TF_Status*);
  void (*stop_timer)(Info, Handle, Handle, TF_Status*);

  void (*download)(Info, Handle, void*, const Memory*, uint64_t, TF_Status*);
  void (*upload)(Info, Handle, Memory*, const void*, uint64_t, TF_Status*);
  void (*copy)(Info, Handle, Memory*, const Memory*, uint64_t, TF_Status*);
  void (*download_now)(Info, void*, const Memory*, uint64_t, TF_Status*);
  void (*upload_now)(Info, Memory*, const void*, uint64_t, TF_Status*);
  void (*copy_now)(Info, Memory*, const Memory*, uint64_t, TF_Status*);

  void (*block_for_event)(Info, Handle, TF_Status*);
  void (*block_for_stream)(Info, Handle, TF_Status*);
  void (*block_for_device)(Info, TF_Status*);

  void (*zero)(Info, Handle, Memory*, uint64_t, TF_Status*);
  void (*fill8)(Info, Handle, Memory*, uint8_t, uint64_t, TF_Status*);
  void (*fill32)(Info, Handle, Memory*, uint32_t, uint64_t, TF_Status*);
  uint8_t (*host_callback)(Info, Handle, void (*)(void*, TF_Status*), void*);
};
static_assert(sizeof(Executor) == 288);

inline constexpr int kEventComplete = 3;

struct PlatformInfo {
  Header header;
  const char *name, *device_type;
  uint8_t has_unified_memory, uses_bfc_allocator, forces_memory_growth;
};

struct PlatformFunctions {
  Header header;
  void (*device_count)(const PlatformInfo*, int*, TF_Status*);
  void (*create_device)(const PlatformInfo*, DeviceRequest*, TF_Status*);
  void (*destroy_device)(const PlatformInfo*, DeviceInfo*);
  void (*create_device_functions)(const PlatformInfo*, Request<DeviceFunctions>*, TF_Status*);
  void (*destroy_device_functions)(const PlatformInfo*, DeviceFunctions*);
  void (*create_executor)(const PlatformInfo*, Request<Executor>*, TF_Status*);
  void (*destroy_executor)(const PlatformInfo*, Executor*);
  void (*create_timer_functions)(const PlatformInfo*, TimerFunctions*, TF_Status*);
  void (*destroy_timer_functions)(const PlatformInfo*, TimerFunctions*);
};

struct PlatformRegistration {
  Header header;
  Version version;
  PlatformInfo* platform;
  PlatformFunctions* functions;
  void (*destroy_platform)(PlatformInfo*);
  void (*destroy_functions)(PlatformFunctions*);
};

// Converts to a callback of any signature that has nothing to do.
inline constexpr auto kDoNothing = [](auto...) {};

}  // namespace tfdml::abi
