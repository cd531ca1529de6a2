#include "runtime/memory/allocator.h"

#include <algorithm>
#include <iomanip>
#include <utility>

#include "base/error.h"
#include "base/log.h"

namespace tfdml {
namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kSlabBytes = 32 * kMiB;
constexpr uint64_t kLargeBytes = 8 * kMiB;
constexpr uint64_t kBufferUnit = 64 * 1024;

std::string megabytes(uint64_t bytes) {
  if (bytes > 0 && bytes < kMiB / 10) return concat(bytes, " bytes");
  return concat(std::fixed, std::setprecision(1), static_cast<double>(bytes) / kMiB, " MB");
}

}  // namespace

Allocator::Allocator(hal::Device& device, Queue& queue, uint32_t ordinal, uint64_t limit)
    : device_(device), queue_(queue), ordinal_(ordinal), limit_(limit) {}

uint64_t Allocator::budget() const { return closed_ ? 0 : within_limit(device_.memory_budget()); }

MemoryInfo Allocator::info() const {
  MemoryInfo info = info_;
  info.budget = budget();
  return info;
}

void Allocator::require_room(uint64_t bytes) const {
  uint64_t most = std::max(budget(), within_limit(device_.pageable_memory()));
  if (bytes > most || info_.in_use > most - bytes) refuse(bytes);
}

void Allocator::refuse(uint64_t bytes) const {
  uint64_t allowed = budget();
  bool is_past_limit = limit_ && allowed < round_up(bytes, kBufferUnit) + kBufferUnit;
  throw Error(ErrorCode::kResourceExhausted, "GPU:", ordinal_, " has no room for ",
              megabytes(bytes), " more: ", megabytes(info_.in_use), " are in use and ",
              megabytes(info_.reserved), " reserved, of a budget of ", megabytes(allowed),
              is_past_limit ? ". Raise the memory limit" : ". Try a smaller batch");
}

Address Allocator::allocate(uint64_t bytes) {
  bytes = round_up(std::max<uint64_t>(bytes, 1), hal::kBindingAlignment);
  Address address = bytes < kLargeBytes ? take_from_slabs(bytes) : take_cached_buffer(bytes);
  if (!address) address = grow(bytes);

  live_[address] = bytes;
  blocks_[buffer_of(address)].used += bytes;
  info_.in_use += bytes;
  info_.peak = std::max(info_.peak, info_.in_use);
  info_.largest = std::max(info_.largest, bytes);
  ++info_.allocations;
  recent_peak_ = std::max(recent_peak_, info_.in_use);
  return address;
}

uint64_t Allocator::free(Address address) {
  auto entry = live_.extract(address);
  if (!entry) return 0;
  uint64_t bytes = entry.mapped();
  Block& block = blocks_[buffer_of(address)];
  block.used -= bytes;
  block.last_use = info_.allocations;
  info_.in_use -= bytes;
  if (!block.is_slab) return bytes;

  if (auto after = gaps_.find(address + bytes); after != gaps_.end()) {
    bytes += after->second;
    remove_gap(after->first);
  }
  if (auto after = gaps_.lower_bound(address); after != gaps_.begin()) {
    auto [begin, size] = *std::prev(after);
    if (begin + size == address) {
      remove_gap(begin);
      address = begin;
      bytes += size;
    }
  }
  add_gap(address, bytes);
  return entry.mapped();
}

void Allocator::empty_cache() {
  trim(0);
  recent_peak_ = info_.in_use;
  queue_.wait(queue_.newest());
  released_ = 0;
}

void Allocator::close() {
  for (Block& block : blocks_) block.buffer.reset();
  closed_ = true;
}

hal::Range Allocator::resolve(Region region) const {
  uint32_t index = buffer_of(region.begin);
  uint64_t offset = offset_of(region.begin), bytes = region.end - region.begin;
  if (!is_device_address(region.begin) || device_of(region.begin) != ordinal_ ||
      index >= blocks_.size() || region.end <= region.begin ||
      offset + bytes > blocks_[index].bytes) {
    throw Error(ErrorCode::kInternal, "a tensor lies outside the memory of GPU:", ordinal_);
  }
  return {blocks_[index].buffer.get(), offset, bytes};
}

Address Allocator::take_from_slabs(uint64_t bytes) {
  auto best = gaps_by_size_.lower_bound({bytes, 0});
  if (best == gaps_by_size_.end()) return 0;
  auto [size, address] = *best;
  remove_gap(address);
  if (size > bytes) add_gap(address + bytes, size - bytes);
  return address;
}

Address Allocator::take_cached_buffer(uint64_t bytes) {
  Address best = 0;
  uint64_t best_bytes = bytes + bytes / 4;
  for (uint32_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = blocks_[i];
    if (!block.is_slab && block.used == 0 && block.bytes >= bytes && block.bytes < best_bytes) {
      best = make_address(ordinal_, i, 0);
      best_bytes = block.bytes;
    }
  }
  return best;
}

Address Allocator::grow(uint64_t bytes) {
  bool is_slab = bytes < kLargeBytes;
  uint64_t allowed = budget(), least = round_up(bytes, kBufferUnit);
  uint64_t slab = std::min(kSlabBytes, round_down(allowed / 16, kBufferUnit));
  uint64_t wanted = is_slab ? std::max(least, slab) : least;

  // The cache may hold what a repeating workload needs, but does not grow without end.
  uint64_t ceiling = std::max(recent_peak_, info_.in_use + bytes) * 2 + kSlabBytes;
  ceiling = std::min(ceiling, allowed);
  trim(ceiling > wanted ? ceiling - wanted : 0);
  if (info_.reserved + released_ + wanted > ceiling && released_ > 0) {
    queue_.wait(queue_.newest());
    released_ = 0;
  }

  auto take = [&](uint64_t size, uint64_t most) -> Address {
    Address address = info_.reserved + size <= most ? add_block(size, is_slab) : 0;
    return address && is_slab ? take_from_slabs(bytes) : address;
  };
  for (uint64_t size : {wanted, least}) {
    if (Address address = take(size, allowed)) return address;
    empty_cache();
  }
  // The budget shrinks when another program starts. Slow steps are better than a failed run.
  if (uint64_t pageable = within_limit(device_.pageable_memory()); pageable > allowed) {
    if (Address address = take(wanted, pageable)) {
      warn_once(concat("GPU:", ordinal_,
                       " is past the memory that the system now grants it, and "
                       "may be slow. Close other programs that use it, or try a smaller batch"));
      return address;
    }
  }
  refuse(bytes);
}

Address Allocator::add_block(uint64_t bytes, bool is_slab) {
  auto index =
      static_cast<uint32_t>(std::ranges::find(blocks_, 0u, &Block::bytes) - blocks_.begin());
  if (index == kNoBuffer) return 0;
  if (index == blocks_.size()) blocks_.emplace_back();
  try {
    blocks_[index] = {device_.create_buffer(bytes, hal::MemoryKind::kDevice), bytes, 0, is_slab};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted) throw;
    return 0;
  }
  info_.reserved += bytes;
  Address address = make_address(ordinal_, index, 0);
  if (is_slab) add_gap(address, bytes);
  return address;
}

void Allocator::trim(uint64_t target) {
  std::vector<uint32_t> unused;
  for (uint32_t i = 0; i < blocks_.size(); ++i) {
    if (blocks_[i].buffer && blocks_[i].used == 0) unused.push_back(i);
  }
  std::ranges::sort(unused, {}, [&](uint32_t i) { return blocks_[i].last_use; });
  for (uint32_t i : unused) {
    if (info_.reserved <= target) break;
    Block block = std::exchange(blocks_[i], {});
    if (block.is_slab) remove_gap(make_address(ordinal_, i, 0));
    info_.reserved -= block.bytes;
    released_ += block.bytes;
    queue_.release(std::move(block.buffer));
  }
}

void Allocator::add_gap(Address address, uint64_t bytes) {
  gaps_[address] = bytes;
  gaps_by_size_.insert({bytes, address});
}

void Allocator::remove_gap(Address address) {
  gaps_by_size_.erase({gaps_.extract(address).mapped(), address});
}

}  // namespace tfdml
