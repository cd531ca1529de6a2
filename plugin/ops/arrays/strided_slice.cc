#include "ops/arrays/strided_slice.h"

#include <bit>

#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

// As Python clamps a bound of a slice.
int64_t clamp_bound(int64_t bound, int64_t size, int64_t step) {
  if (bound < 0) bound += size;
  return step > 0 ? std::clamp<int64_t>(bound, 0, size) : std::clamp<int64_t>(bound, -1, size - 1);
}

}  // namespace

StridedSelection select_strided(Context& context, const View& whole, int first_bound) {
  Dims begins = context.vector(first_bound), ends = context.vector(first_bound + 1);
  Dims steps = context.vector(first_bound + 2);
  int count = static_cast<int>(steps.size());
  require(count < 32 && begins.size() == steps.size() && ends.size() == steps.size());
  auto mask = [&](const char* name) {
    return static_cast<uint32_t>(context.attributes.integer(name));
  };
  uint32_t given = (1u << count) - 1, ellipsis = mask("ellipsis_mask");
  uint32_t added = mask("new_axis_mask") & given & ~ellipsis, dropped = mask("shrink_axis_mask");
  uint32_t from_start = mask("begin_mask"), to_end = mask("end_mask");
  int named = std::popcount(given & ~added & ~ellipsis);
  require(std::popcount(ellipsis) <= 1 && (ellipsis & ~given) == 0 && named <= whole.rank());

  StridedSelection result{whole, {}};
  int axis = 0;
  auto keep_axes = [&](int end) {
    while (axis < end) result.shape.push_back(whole.shape[axis++]);
  };
  for (int i = 0; i < count; ++i) {
    if (ellipsis >> i & 1) {
      keep_axes(axis + whole.rank() - named);
    } else if (added >> i & 1) {
      result.shape.push_back(1);
    } else if (int64_t size = whole.shape[axis], step = steps[i]; dropped >> i & 1) {
      require(step > 0);
      result.view = result.view.slice(axis++, begins[i] < 0 ? begins[i] + size : begins[i], 1);
    } else {
      require(step != 0);
      step = std::clamp(step, -size - 1, size + 1);
      int64_t start =
          clamp_bound(from_start >> i & 1 ? (step > 0 ? 0 : size) : begins[i], size, step);
      int64_t end =
          clamp_bound(to_end >> i & 1 ? (step > 0 ? size : -size - 1) : ends[i], size, step);
      int64_t length =
          ceil_div(std::max<int64_t>(step > 0 ? end - start : start - end, 0), std::abs(step));
      result.view = result.view.slice(axis++, length ? start : 0, length, length > 1 ? step : 1);
      result.shape.push_back(length);
    }
  }
  keep_axes(whole.rank());
  return result;
}

void strided_slice(Context& context) {
  auto [view, shape] = select_strided(context, context.input(0), 1);
  context.output_view(0, 0, view, shape);
}

void strided_slice_gradient(Context& context) {
  const View& gradient = context.input(4);
  View output = context.output(0, context.vector(0));
  auto [view, shape] = select_strided(context, output, 1);
  require(shape == gradient.shape);
  if (view.elements() < output.elements()) fill(context.device, output);
  copy(context.device, gradient.reshape(view.shape), view);
}

}  // namespace tfdml::ops
