// All of a device's streams are its one queue, where commands take effect in the order of the
// calls. An upload has read its source, and a download written its target, by the time it returns.
// So no stream ever has to wait for another, and every event is as good as complete.
#include "tf/device/executor.h"

#include <new>

#include "base/log.h"
#include "primitives/movement/copy.h"
#include "runtime/commands/trace.h"
#include "runtime/platform.h"
#include "tf/abi/handles.h"
#include "tf/abi/versions.h"
#include "tf/device/memory.h"
#include "tf/recording/recorder.h"

namespace tfdml {
namespace {

using abi::Handle;
using abi::Info;
using abi::Memory;

constexpr std::align_val_t kHostAlignment{256};

Device& device_in(Info info) { return *static_cast<Device*>(info->handle); }

Address address_in(const Memory* memory) {
  auto address = reinterpret_cast<Address>(memory->address);
  raise_if_stand_in(address);
  return address;
}

void allocate(Info info, uint64_t bytes, int64_t, Memory* memory) {
  Address address = allocate_for_tensorflow(device_in(info), bytes);
  *memory = {{sizeof(Memory), nullptr}, reinterpret_cast<void*>(address), bytes, 0};
}

uint8_t allocator_stats(Info info, abi::AllocatorStats* stats) {
  MemoryInfo memory = device_in(info).memory.info();
  *stats = {};
  stats->size = sizeof *stats;
  stats->allocations = static_cast<int64_t>(memory.allocations);
  stats->largest = static_cast<int64_t>(memory.largest);
  stats->in_use = static_cast<int64_t>(memory.in_use);
  stats->peak = static_cast<int64_t>(memory.peak);
  stats->reserved = static_cast<int64_t>(memory.reserved);
  stats->has_limit = true;
  stats->limit = static_cast<int64_t>(memory.budget);
  return true;
}

uint8_t memory_usage(Info info, int64_t* free, int64_t* total) {
  *free = *total = static_cast<int64_t>(device_in(info).memory.info().budget);
  return true;
}

// Where a failed copy ends the process, its cause is at least the last thing printed.
template <class Action>
void transfer(TF_Status* status, Action action) {
  report_to(status, action);
  if (api::TF_GetCode(status) && !survives_failed_copies()) warn_once(api::TF_Message(status));
}

void download(Info info, void* target, const Memory* source, uint64_t bytes, TF_Status* status) {
  transfer(status, [&] {
    trace::Scope scope("", "MemcpyDToH", info->ordinal);
    if (recording::is_on) recording::record_download(device_in(info), address_in(source), bytes);
    device_in(info).memory.download(target, address_in(source), bytes);
  });
}

void upload(Info info, Memory* target, const void* source, uint64_t bytes, TF_Status* status) {
  transfer(status, [&] {
    trace::Scope scope("", "MemcpyHToD", info->ordinal);
    if (recording::is_on) recording::record_upload(address_in(target), source, bytes);
    try {
      device_in(info).memory.upload(address_in(target), source, bytes);
    } catch (const DeviceLost&) {
      // Nothing will read it, and the next kernel raises the loss without ending the process.
      if (survives_failed_copies()) throw;
    }
  });
}

void copy_between(Device& from, Address source, Device& to, Address target, uint64_t bytes) {
  trace::Scope scope("", "MemcpyDToD", from.ordinal());
  if (recording::is_on) {
    Dims shape{static_cast<int64_t>(bytes)};
    recording::record_copy(from, View::dense(source, DType::kUint8, shape),
                           View::dense(target, DType::kUint8, shape));
  }
  if (&from == &to) return copy_bytes(to, source, target, static_cast<int64_t>(bytes));
  std::vector<std::byte> piece(std::min(bytes, kStagingBytes));
  for (uint64_t done = 0; done < bytes; done += piece.size()) {
    uint64_t count = std::min<uint64_t>(piece.size(), bytes - done);
    from.memory.download(piece.data(), source + done, count);
    trace::Scope arrival("", "MemcpyDToD", to.ordinal());
    to.memory.upload(target + done, piece.data(), count);
  }
}

void copy_memory(Info, Memory* target, const Memory* source, uint64_t bytes, TF_Status* status) {
  if (bytes == 0) return;
  transfer(status, [&] {
    Address from = address_in(source), to = address_in(target);
    Platform& platform = Platform::get();
    copy_between(platform.device(device_of(from)), from, platform.device(device_of(to)), to, bytes);
  });
}

template <class Pattern>
void fill_memory(Info info, Handle, Memory* target, Pattern pattern, uint64_t bytes,
                 TF_Status* status) {
  transfer(status, [&] {
    DType unit = sizeof pattern == 1 ? DType::kUint8 : DType::kUint32;
    Dims shape{static_cast<int64_t>(bytes / sizeof pattern)};
    fill(device_in(info), View::dense(address_in(target), unit, shape), {pattern});
  });
}

// TensorFlow waits for the device before each copy to the host, which then waits again. A session
// also does so as a run ends, and programs time their steps by that. And in the versions that abort
// on a failed copy, failing first is what averts it.
bool must_wait() { return has_sessions || !survives_failed_copies(); }

void synchronize(Info info, TF_Status* status) {
  if (must_wait()) report_to(status, [&] { device_in(info).commands.synchronize(); });
}

// Some versions make "SyncAll failed" of any failure here, so leave it to the copy to raise the
// reason.
void synchronize_device(Info info, TF_Status* status) {
  if (!must_wait()) return;
  transfer(status, [&] {
    try {
      device_in(info).commands.synchronize();
    } catch (const DeviceLost&) {
      if (!survives_failed_copies()) throw;
    }
  });
}

// Drops the stream argument.
template <auto function, class... Arguments>
void on_any_stream(Info info, Handle, Arguments... arguments) {
  function(info, arguments...);
}

}  // namespace

abi::Executor make_executor() {
  abi::Executor executor{};
  executor.header.size = sizeof executor;
  executor.allocate = allocate;
  executor.deallocate = [](Info info, Memory* memory) {
    device_in(info).memory.free(reinterpret_cast<Address>(memory->address));
  };
  executor.allocate_host = [](Info, uint64_t bytes) {
    return operator new(bytes, kHostAlignment, std::nothrow);
  };
  executor.deallocate_host = [](Info, void* memory) { operator delete(memory, kHostAlignment); };
  executor.allocator_stats = allocator_stats;
  executor.memory_usage = memory_usage;

  executor.create_stream = executor.create_event =
      executor.create_timer = [](Info info, Handle* handle, TF_Status*) { *handle = info->handle; };
  executor.destroy_stream = executor.destroy_event = executor.destroy_timer = abi::kDoNothing;
  executor.order_streams = executor.record_event = executor.wait_for_event = abi::kDoNothing;
  executor.start_timer = executor.stop_timer = abi::kDoNothing;
  // TensorFlow aborts on a failed stream or event, so only kernels and copies report a lost device.
  executor.stream_status = abi::kDoNothing;
  executor.event_status = [](Info, Handle) { return abi::kEventComplete; };

  executor.download = on_any_stream<download>;
  executor.upload = on_any_stream<upload>;
  executor.copy = on_any_stream<copy_memory>;
  executor.download_now = download;
  executor.upload_now = upload;
  executor.copy_now = copy_memory;
  executor.block_for_event = executor.block_for_stream = on_any_stream<synchronize>;
  executor.block_for_device = synchronize_device;

  executor.fill8 = fill_memory<uint8_t>;
  executor.fill32 = fill_memory<uint32_t>;
  executor.zero = [](Info info, Handle stream, Memory* target, uint64_t bytes, TF_Status* status) {
    fill_memory(info, stream, target, uint8_t{0}, bytes, status);
  };
  executor.host_callback = [](Info, Handle, void (*callback)(void*, TF_Status*), void* argument) {
    callback(argument, Status(api::TF_NewStatus()).get());
    return uint8_t{true};
  };
  return executor;
}

}  // namespace tfdml
