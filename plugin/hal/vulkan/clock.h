#pragma once

#include <cstdint>

namespace tfdml::hal::vulkan {

// Turns a queue's timestamps into nanoseconds. A counter may have as few as 36 bits, and then comes
// round within the hour.
class Clock {
 public:
  Clock(uint32_t valid_bits, double nanoseconds_per_tick)
      : mask_(valid_bits < 64 ? (uint64_t{1} << valid_bits) - 1 : UINT64_MAX),
        nanoseconds_per_tick_(nanoseconds_per_tick) {}

  bool exists() const { return mask_ != 0; }
  // Timestamps come in the order in which they were taken.
  uint64_t nanoseconds(uint64_t timestamp) {
    ticks_ += (timestamp - ticks_) & mask_;
    return static_cast<uint64_t>(static_cast<double>(ticks_) * nanoseconds_per_tick_);
  }

 private:
  uint64_t mask_;
  double nanoseconds_per_tick_;
  uint64_t ticks_ = 0;
};

}  // namespace tfdml::hal::vulkan
