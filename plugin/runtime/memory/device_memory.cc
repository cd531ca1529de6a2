#include "runtime/memory/device_memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/commands/plan.h"
#include "runtime/settings.h"
#include "runtime/stats.h"

namespace tfdml {

uint64_t DeviceMemory::largest_buffer() const {
  // Shaders index with signed 32-bit integers.
  uint64_t most = std::min<uint64_t>(channel_.driver->max_buffer_bytes(), INT32_MAX - 0xffff);
  uint64_t chosen = settings().largest_buffer;
  return chosen ? chosen : round_down(most, hal::kBindingAlignment);
}

uint64_t DeviceMemory::longest_part() const {
  return std::min<uint64_t>(std::bit_floor(largest_buffer()) / 2, 256 << 20);
}

Address DeviceMemory::allocate_span(uint64_t bytes) {
  refuse_to_be_planned();
  channel_.locked([&] { channel_.allocator.require_room(bytes); });
  uint64_t page_bytes = std::bit_floor(largest_buffer());
  std::vector<Address> pages;
  try {
    for (uint64_t done = 0; done < bytes; done += page_bytes) {
      pages.push_back(allocate(std::min(page_bytes, bytes - done)));
    }
    return channel_.locked([&] { return spans_.add(pages, page_bytes); });
  } catch (...) {
    for (Address page : pages) free(page);
    throw;
  }
}

std::vector<Region> DeviceMemory::parts_of(Region region) {
  if (!is_spanning(region.begin)) return {region};
  return channel_.locked([&] { return spans_.parts_of(region); });
}

void DeviceMemory::copy(Region source, Address target) {
  uint64_t bytes = source.end - source.begin;
  Access accesses[] = {{source}, {{target, target + bytes}, true}};
  channel_.locked([&] {
    hal::Range from = channel_.allocator.resolve(source);
    hal::Range to = channel_.allocator.resolve(accesses[1].region);
    channel_.queue.begin_command(copy_kind(), static_cast<double>(bytes), accesses);
    channel_.driver->copy(from, to);
    channel_.queue.end_command();
  });
}

void DeviceMemory::in_pieces(Address address, uint64_t bytes, auto action) {
  uint64_t done = 0;
  for (auto [next, end] : parts_of({address, address + bytes})) {
    while (next < end) {
      uint64_t count = std::min(kStagingBytes, end - next);
      action(next, done, count);
      next += count;
      done += count;
    }
  }
}

Address DeviceMemory::allocate(uint64_t bytes) {
  if (bytes > largest_buffer()) return allocate_span(bytes);
  if (Plan* plan = Plan::current()) {
    return plan->steps.emplace_back(Plan::Step{Plan::Step::kAllocate, plan->new_slot(), bytes})
        .address;
  }
  return channel_.locked([&] { return channel_.allocator.allocate(bytes); });
}

void DeviceMemory::free(Address address) noexcept {
  if (Plan* plan = Plan::current()) return plan->steps.push_back({Plan::Step::kFree, address});
  if (channel_.is_disowned) return;
  std::lock_guard lock(channel_.mutex);
  auto release = [&](Address each) {
    channel_.known.forget({each, each + channel_.allocator.free(each)});
  };
  if (!is_spanning(address)) return release(address);
  for (Address page : spans_.remove(address)) release(page);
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
  in_pieces(target, bytes, [&](Address address, uint64_t done, uint64_t count) {
    const std::byte* piece = static_cast<const std::byte*>(source) + done;
    channel_.locked([&] {
      Access access{{address, address + count}, true};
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
  });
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
  if (bytes == 1 && settings().skips_dispatches) {
    *static_cast<bool*>(target) = true;
    return;
  }
  if (bytes > 0) ++stats().readbacks;
  stats().readback_bytes += bytes;
  in_pieces(source, bytes, [&](Address address, uint64_t done, uint64_t count) {
    download_piece(static_cast<std::byte*>(target) + done, address, count);
  });
}

std::optional<Knowledge> DeviceMemory::recall(Region region) {
  refuse_to_be_planned();
  return channel_.locked([&] { return channel_.known.find(region); });
}

void DeviceMemory::note(Knowledge knowledge) {
  refuse_to_be_planned();
  // Writes are noted by where they land, and not by such an address.
  if (is_spanning(knowledge.region.begin)) return;
  channel_.locked([&] { channel_.known.note(std::move(knowledge)); });
}

}  // namespace tfdml
