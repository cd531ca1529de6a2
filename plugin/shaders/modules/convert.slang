// Conversions for Cast, named for their targets. Storing an element does any rounding or wrapping.

import doubles;

#define TO_FLOATS(Source)                               \
  float to_float32(Source x) { return float(x); }       \
  float to_float16(Source x) { return float(x); }       \
  float to_bfloat16(Source x) { return float(x); }      \
  double to_float64(Source x) { return double(x); }     \
  float2 to_complex64(Source x) { return float2(float(x), 0); } \
  bool to_bool(Source x) { return !(x == Source(0)); }
#define FROM_INTEGER(Source)                            \
  TO_FLOATS(Source)                                     \
  int64_t to_int64(Source x) { return int64_t(x); }     \
  uint to_uint32(Source x) { return uint(x); }          \
  int to_int32(Source x) { return int(x); }             \
  int to_int16(Source x) { return int(x); }             \
  int to_uint16(Source x) { return int(x); }            \
  int to_int8(Source x) { return int(x); }              \
  int to_uint8(Source x) { return int(x); }
// As in the CPU's vector code, NaN and what int32 cannot hold become its lowest value, and a
// narrower integer then saturates. Drivers differ in that.
#define FROM_FLOAT(Source)                                                                  \
  TO_FLOATS(Source)                                                                         \
  int to_int32(Source x) { return abs(x) < 2147483648.0 ? int(x) : int(0x80000000u); }      \
  uint to_uint32(Source x) {                                                                \
    return x > 0 && x < 4294967296.0 ? uint(x) : uint(to_int32(x));                         \
  }                                                                                         \
  int to_int16(Source x) { return clamp(to_int32(x), -32768, 32767); }                      \
  int to_uint16(Source x) { return clamp(to_int32(x), 0, 65535); }                          \
  int to_int8(Source x) { return clamp(to_int32(x), -128, 127); }                           \
  int to_uint8(Source x) { return clamp(to_int32(x), 0, 255); }

FROM_INTEGER(int)
FROM_INTEGER(uint)
FROM_INTEGER(int64_t)
FROM_INTEGER(bool)
FROM_FLOAT(float)
FROM_FLOAT(double)
int64_t to_int64(float x) { return abs(x) < 9.223372e18 ? int64_t(x) : int64_t(uint64_t(1) << 63); }
int64_t to_int64(double x) { return truncated(x); }
