// Hands out device memory: small tensors from shared slabs, large ones from buffers of their own.
//
// Freed memory can be reused at once, since the queue orders commands that touch the same bytes.
// The caller serialises all calls.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "hal/device.h"
#include "runtime/commands/queue.h"
#include "runtime/memory/address.h"

namespace tfdml {

struct MemoryInfo {
  uint64_t in_use = 0;
  uint64_t peak = 0;
  uint64_t reserved = 0;
  uint64_t budget = 0;
  uint64_t allocations = 0;
  uint64_t largest = 0;
};

class Allocator {
 public:
  // A `limit` of zero leaves only the adapter's own budget.
  Allocator(hal::Device& device, Queue& queue, uint32_t ordinal, uint64_t limit);

  // In one buffer, and aligned to hal::kBindingAlignment. Both throw kResourceExhausted, with the
  // sizes.
  Address allocate(uint64_t bytes);
  void require_room(uint64_t bytes) const;
  // Returns how many bytes it had.
  uint64_t free(Address address);
  // Gives every unused buffer back to the driver.
  void empty_cache();
  // Gives back every buffer, used or not, for good. The device must be idle.
  void close();
  // Takes the place of the limit given at the start.
  void set_limit(uint64_t limit) { limit_ = limit; }
  void reset_peak() { info_.peak = info_.in_use; }

  // Throws if the region is not inside one buffer.
  hal::Range resolve(Region region) const;
  MemoryInfo info() const;

 private:
  struct Block {
    std::unique_ptr<hal::Buffer> buffer;
    uint64_t bytes = 0;
    uint64_t used = 0;
    bool is_slab = false;
    uint64_t last_use = 0;
  };

  uint64_t budget() const;
  [[noreturn]] void refuse(uint64_t bytes) const;
  uint64_t within_limit(uint64_t bytes) const { return limit_ ? std::min(limit_, bytes) : bytes; }
  Address take_from_slabs(uint64_t bytes);
  Address take_cached_buffer(uint64_t bytes);
  Address grow(uint64_t bytes);
  Address add_block(uint64_t bytes, bool is_slab);
  // Releases unused buffers, the longest unused first, until at most `target` bytes are reserved.
  void trim(uint64_t target);
  void add_gap(Address address, uint64_t bytes);
  void remove_gap(Address address);

  hal::Device& device_;
  Queue& queue_;
  uint32_t ordinal_;
  uint64_t limit_;
  bool closed_ = false;
  MemoryInfo info_;
  uint64_t recent_peak_ = 0;  // Since the cache was last emptied.
  uint64_t released_ = 0;     // Bytes that the queue may not have destroyed yet.
  std::vector<Block> blocks_;
  std::unordered_map<Address, uint64_t> live_;
  std::map<Address, uint64_t> gaps_;  // The free parts of slabs.
  std::set<std::pair<uint64_t, Address>> gaps_by_size_;
};

}  // namespace tfdml
