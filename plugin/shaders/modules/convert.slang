// Conversions for Cast, named for their targets. Storing an element does any rounding.

#define CONVERSIONS_FROM(Source)                                   \
  float to_float32(Source x) { return float(x); }                  \
  float to_float16(Source x) { return float(x); }                  \
  float to_bfloat16(Source x) { return float(x); }                 \
  int64_t to_int64(Source x) { return int64_t(x); }                \
  int to_int32(Source x) { return int(x); }                        \
  uint to_uint32(Source x) { return uint(int64_t(x)); }            \
  uint to_uint8(Source x) { return uint(int(x)); }                 \
  bool to_bool(Source x) { return !(x == Source(0)); }
CONVERSIONS_FROM(float)
CONVERSIONS_FROM(int)
CONVERSIONS_FROM(uint)
CONVERSIONS_FROM(int64_t)
CONVERSIONS_FROM(bool)
