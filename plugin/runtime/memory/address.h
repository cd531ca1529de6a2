// Device pointers. TensorFlow does arithmetic on them, so each is `tag | device | buffer | offset`.
// The tag makes it invalid on the host, where a stray access then faults instead of corrupting.
#pragma once

#include <cstdint>

namespace tfdml {

using Address = uint64_t;

inline constexpr Address kDeviceTag = Address{1} << 62;
inline constexpr uint32_t kMaxDevices = 64;
inline constexpr uint32_t kMaxBuffers = 1 << 20;
inline constexpr uint32_t kNoBuffer = kMaxBuffers - 1;  // Never handed out.

constexpr Address make_address(uint32_t device, uint32_t buffer, uint32_t offset) {
  return kDeviceTag | Address{device} << 52 | Address{buffer} << 32 | offset;
}
constexpr bool is_device_address(Address address) { return address >> 60 == kDeviceTag >> 60; }
constexpr uint32_t device_of(Address address) { return (address >> 52) % kMaxDevices; }
constexpr uint32_t buffer_of(Address address) { return (address >> 32) % kMaxBuffers; }
constexpr uint32_t offset_of(Address address) { return static_cast<uint32_t>(address); }

// A tensor that no one buffer holds has `tag | 1 | device | span | offset`: see spans.h.
inline constexpr Address kSpanningBit = Address{1} << 58;
constexpr bool is_spanning(Address address) { return address & kSpanningBit; }

constexpr uint64_t round_down(uint64_t value, uint64_t unit) { return value / unit * unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
  return round_down(value + unit - 1, unit);
}

struct Region {
  Address begin = 0;
  Address end = 0;
};

}  // namespace tfdml
