// Evenly spaced numbers.
#include <cmath>

#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

void float_range(Context& context) {
  auto real = [&](int index) { return std::bit_cast<float>(context.element(index)[0]); };
  float start = real(0), limit = real(1), delta = real(2);
  require(delta > 0 ? start <= limit : delta < 0 && start >= limit);
  float count = std::ceil(std::abs((limit - start) / delta));
  require(std::isfinite(delta) && count < 0x1p31f);
  map(context.device, "FloatRange", DType::kFloat32, {},
      {context.output(0, {static_cast<int64_t>(count)})}, {{start, delta}});
}

void integer_range(Context& context) {
  int64_t start = context.integer(0), limit = context.integer(1), delta = context.integer(2);
  require(delta > 0 ? start <= limit : delta < 0 && start >= limit);
  auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  uint64_t span = distance(start, limit), step = distance(delta, 0);
  uint64_t count = span / step + (span % step != 0);
  require(span <= INT64_MAX && count <= INT32_MAX);
  auto word = [](int64_t value, int index) { return static_cast<int32_t>(value >> 32 * index); };
  map(context.device, "IntegerRange", context.dtype(0), {},
      {context.output(0, {static_cast<int64_t>(count)})},
      {{word(start, 0), word(start, 1), word(delta, 0), word(delta, 1)}});
}

}  // namespace

void range(Context& context) {
  context.dtype(0) == DType::kFloat32 ? float_range(context) : integer_range(context);
}

}  // namespace tfdml::ops
