// The headers of this folder are compiled both as C++ and as Slang, so that the host and the
// shaders share one definition of each struct, enum and limit.
//
// For a struct to be laid out alike by C++ and every graphics API, it keeps to these rules: its
// members are 32-bit scalars, enums, vectors of four, or such structs; an array holds only vectors
// or structs; and a struct inside another has its scalars in fours, and starts at a multiple of 16
// bytes, as any does that holds a vector or a Divisor.
#pragma once

#ifdef __cplusplus
#include <bit>
#include <cstdint>

#include "base/error.h"

namespace tfdml {

// Declines what a shader's 32-bit arithmetic cannot hold.
inline int32_t narrow(int64_t value) {
  require(value >= INT32_MIN && value <= INT32_MAX);
  return static_cast<int32_t>(value);
}

// A count or a flag. It declines what a shader could not also use as a signed index.
class uint {
 public:
  uint(int64_t value = 0) : value_(narrow(value)) { require(value >= 0); }
  operator int64_t() const { return value_; }

 private:
  int32_t value_;
};

struct alignas(16) int4 {
  int32_t items[4];

  int4(int64_t x = 0, int64_t y = 0, int64_t z = 0, int64_t w = 0)
      : items{narrow(x), narrow(y), narrow(z), narrow(w)} {}
  int32_t& operator[](size_t index) { return items[index]; }
  int32_t operator[](size_t index) const { return items[index]; }
};

// Any bits.
struct alignas(16) uint4 {
  uint32_t items[4];

  uint4(uint32_t x = 0, uint32_t y = 0, uint32_t z = 0, uint32_t w = 0) : items{x, y, z, w} {}
  uint32_t& operator[](size_t index) { return items[index]; }
};

}  // namespace tfdml

#define TFDML_ALIGNED alignas(16)
#else
#define TFDML_ALIGNED
#endif

namespace tfdml {

// Division by multiplication (Granlund and Montgomery, 1994), exact below 2^31.
struct TFDML_ALIGNED Divisor {
  uint32_t value, magic, shift, unused;

#ifdef __cplusplus
  Divisor() : value(), magic(), shift(), unused() {}
  Divisor(int64_t divisor) : value(narrow(divisor)), unused() {
    require(divisor > 0);
    shift = std::bit_width(value - 1);
    magic = static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1);
  }
#else
  uint divide(uint n) { return (uint((uint64_t(n) * magic) >> 32) + n) >> shift; }
  // Takes the last digit off a mixed-radix number.
  uint take(inout uint n) {
    uint quotient = divide(n), digit = n - quotient * value;
    n = quotient;
    return digit;
  }
#endif
};

}  // namespace tfdml
