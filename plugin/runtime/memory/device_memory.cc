#include "runtime/memory/device_memory.h"

#include <algorithm>
#include <cstring>

#include "runtime/commands/plan.h"
#include "runtime/settings.h"
#include "runtime/stats.h"

namespace tfdml {

Address DeviceMemory::allocate(uint64_t bytes) {
  if (Plan* plan = Plan::current()) {
    if (bytes > INT32_MAX) refuse_to_be_planned();
    return plan->steps.emplace_back(Plan::Step{Plan::Step::kAllocate, plan->new_slot(), bytes})
        .address;
  }
  return channel_.locked([&] { return channel_.allocator.allocate(bytes); });
}

void DeviceMemory::free(Address address) noexcept {
  if (Plan* plan = Plan::current()) return plan->steps.push_back({Plan::Step::kFree, address});
  if (channel_.is_disowned) return;
  std::lock_guard lock(channel_.mutex);
  channel_.known.forget({address, address + channel_.allocator.free(address)});
}

void DeviceMemory::empty_cache() {
  channel_.locked([&] { channel_.allocator.empty_cache(); });
}

MemoryInfo DeviceMemory::info() {
  if (channel_.is_disowned) return {};
  std::lock_guard lock(channel_.mutex);
  return channel_.allocator.info();
}

void DeviceMemory::limit(uint64_t bytes) {
  uint64_t setting = settings().memory_limit_bytes;
  std::lock_guard lock(channel_.mutex);
  channel_.allocator.set_limit(bytes && setting ? std::min(bytes, setting)
                                                : std::max(bytes, setting));
}

void DeviceMemory::reset_peak() {
  std::lock_guard lock(channel_.mutex);
  channel_.allocator.reset_peak();
}

void DeviceMemory::upload(Address target, const void* source, uint64_t bytes) {
  constexpr uint64_t kMostPlannedBytes = 4096;
  if (bytes > kMostPlannedBytes) refuse_to_be_planned();
  if (Plan* plan = Plan::current()) {
    const auto* first = static_cast<const std::byte*>(source);
    return plan->steps.push_back({Plan::Step::kUpload, target, bytes, {first, first + bytes}});
  }
  if (bytes > 0) ++stats().uploads;
  stats().upload_bytes += bytes;
  for (uint64_t done = 0; done < bytes; done += kStagingBytes) {
    uint64_t count = std::min(kStagingBytes, bytes - done);
    const std::byte* piece = static_cast<const std::byte*>(source) + done;
    channel_.locked([&] {
      Access access{{target + done, target + done + count}, true};
      hal::Range to = channel_.allocator.resolve(access.region);
      hal::Range from = channel_.with_room([&] { return uploads_.take(count); });
      std::memcpy(from.buffer->mapped() + from.offset, piece, count);
      channel_.queue.begin_command(copy_kind(), kCopyWorkPerByte * static_cast<double>(count),
                                   {&access, 1});
      channel_.driver->copy(from, to);
      uploads_.hold();
      channel_.known.note_upload(access.region, piece);
      channel_.queue.end_command();
    });
  }
}

void DeviceMemory::download_piece(void* target, Address source, uint64_t bytes) {
  std::lock_guard lock(readback_mutex_);
  channel_.wait_unlocked(channel_.locked([&] {
    if (!readback_) {
      readback_ = channel_.with_room([&] {
        return channel_.driver->create_buffer(kStagingBytes, hal::MemoryKind::kReadback);
      });
    }
    channel_.record_download({source, source + bytes}, *readback_, 0);
    channel_.queue.submit();
    return channel_.queue.newest();
  }));
  readback_->invalidate(0, bytes);
  std::memcpy(target, readback_->mapped(), bytes);
}

void DeviceMemory::download(void* target, Address source, uint64_t bytes) {
  refuse_to_be_planned();
  // TensorFlow's While and If upload a condition that the host worked out, only to read it back.
  if (auto known = bytes == 1 ? recall({source, source + 1}) : std::nullopt;
      known && known->bytes) {
    *static_cast<std::byte*>(target) = (*known->bytes)[source - known->region.begin];
    return;
  }
  if (bytes > 0) ++stats().readbacks;
  stats().readback_bytes += bytes;
  for (uint64_t done = 0; done < bytes; done += kStagingBytes) {
    download_piece(static_cast<std::byte*>(target) + done, source + done,
                   std::min(kStagingBytes, bytes - done));
  }
}

std::optional<Knowledge> DeviceMemory::recall(Region region) {
  refuse_to_be_planned();
  return channel_.locked([&] { return channel_.known.find(region); });
}

void DeviceMemory::note(Knowledge knowledge) {
  refuse_to_be_planned();
  channel_.locked([&] { channel_.known.note(std::move(knowledge)); });
}

}  // namespace tfdml
