// Ops that make a tensor from little or nothing.
#include "ops/kernel.h"

namespace tfdml::ops {

void fill_shape(Context& context) {
  require(context.rank(1) == 0);
  copy(context.device, context.input(1), context.output(0, context.vector(0)));
}

void zeros_like(Context& context) {
  fill(context.device, context.output(0, context.shape(0), {0}));
}

void ones_like(Context& context) {
  fill(context.device, context.output(0, context.shape(0), {0}), one_of(context.dtype(0)));
}

void one_hot(Context& context) {
  const View& indices = context.input(0);
  int64_t depth = context.integer(1), given_axis = context.attributes.integer("axis");
  require(given_axis >= -1 && context.rank(2) == 0 && context.rank(3) == 0);
  int axis = normalize_axis(given_axis, indices.rank() + 1);
  Dims shape = indices.shape;
  shape.insert(shape.begin() + axis, depth);
  View output = context.output(0, shape).fold(axis, axis + 1);
  if (output.empty()) return;
  Scratch cells = iota(context.device, depth), hot(context.device, DType::kBool, output.shape);
  map(context.device, "IsHot", {indices.fold(axis, axis), cells.unsqueeze(1)}, hot);
  where(context.device, hot, context.input(2), context.input(3), output);
}

}  // namespace tfdml::ops
