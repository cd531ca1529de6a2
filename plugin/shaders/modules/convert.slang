// Conversions for Cast, named for their targets. Storing an element does any rounding.

#define CONVERSIONS_FROM(Source)                                   \
  float to_float32(Source x) { return float(x); }                  \
  float to_float16(Source x) { return float(x); }                  \
  float to_bfloat16(Source x) { return float(x); }                 \
  uint to_uint32(Source x) { return uint(int64_t(x)); }            \
  uint to_uint8(Source x) { return uint(int(x)); }                 \
  bool to_bool(Source x) { return !(x == Source(0)); }
#define WRAPPING_CONVERSIONS_FROM(Source)            \
  CONVERSIONS_FROM(Source)                           \
  int64_t to_int64(Source x) { return int64_t(x); }  \
  int to_int32(Source x) { return int(x); }

CONVERSIONS_FROM(float)
// As on the CPU, NaN and what is out of range become the lowest integer. Drivers differ in that.
int64_t to_int64(float x) { return abs(x) < 9.223372e18 ? int64_t(x) : int64_t(uint64_t(1) << 63); }
int to_int32(float x) { return abs(x) < 2147483648.0 ? int(x) : int(0x80000000u); }
WRAPPING_CONVERSIONS_FROM(int)
WRAPPING_CONVERSIONS_FROM(uint)
WRAPPING_CONVERSIONS_FROM(int64_t)
WRAPPING_CONVERSIONS_FROM(bool)
