// The totals that a generated kernel's teams can bring together, named for their formulas.

#include "team.slang"

#define TOTALS(name, Element, lowest, highest)             \
  PARTIAL(AddV2_##name, Element, 0, a + b)                 \
  PARTIAL(Maximum_##name, Element, lowest, maximum(a, b))  \
  PARTIAL(Minimum_##name, Element, highest, minimum(a, b))

TOTALS(float32, Float32, -infinity(), infinity())
TOTALS(float64, Float64, -double_infinity(), double_infinity())
TOTALS(int32, Int32, int(0x80000000u), 0x7fffffff)
TOTALS(int64, Int64, int64_t(uint64_t(1) << 63), int64_t(0x7fffffffffffffff))
PARTIAL(LogicalOr_bool, Bool, false, a || b)
PARTIAL(LogicalAnd_bool, Bool, true, a && b)

// Of four neighbouring lines at once.
#define QUAD_TOTAL(Name, Single)                                                  \
  struct Name : IPartial {                                                        \
    float4 value;                                                                 \
    static const int words = 4;                                                   \
    static Name identity() { return {float4(Single.identity().value)}; }          \
    Name followed_by(Name later) {                                                \
      [ForceUnroll] for (int i = 0; i < 4; i++) {                                 \
        later.value[i] = Single(value[i]).followed_by(Single(later.value[i])).value; \
      }                                                                           \
      return later;                                                               \
    }                                                                             \
    uint4 pack() { return asuint(value); }                                        \
    static Name unpack(uint4 bits) { return {asfloat(bits)}; }                    \
  };
QUAD_TOTAL(AddV2_quad, AddV2_float32)
QUAD_TOTAL(Maximum_quad, Maximum_float32)
QUAD_TOTAL(Minimum_quad, Minimum_float32)
