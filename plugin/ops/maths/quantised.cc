// Rounding to float8.
#include <limits>

#include "ops/kernel.h"
#include "tf/kernel/float8.h"

namespace tfdml::ops {

void round_to_float8(Context& context) {
  using Limits = std::numeric_limits<float>;
  // As the bits of mantissa, the smallest normal and the largest number, and what lies beyond.
  MapOptions e4m3{{3, 0x1p-6f, 448.0f, Limits::quiet_NaN()}};
  MapOptions e5m2{{2, 0x1p-14f, 57344.0f, Limits::infinity()}};
  DType format = context.attributes.dtype("format");
  require(is_float8(format));
  map(context.device, "RoundToFormat", {context.input(0)}, context.output(0, context.shape(0), {0}),
      format == kFloat8E4m3 ? e4m3 : e5m2);
}

}  // namespace tfdml::ops
