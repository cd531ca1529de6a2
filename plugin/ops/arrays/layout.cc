// Ops that repeat, reorder or surround the elements of one tensor.
#include "ops/kernel.h"

namespace tfdml::ops {

void deep_copy(Context& context) {
  copy(context.device, context.input(0), context.output(0, context.shape(0)));
}

void bitcast(Context& context) {
  const View& input = context.input(0);
  int64_t from = size_of(input.dtype), to = size_of(context.output_dtype(0));
  Dims shape = input.shape;
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    require(!shape.empty() && shape.back() == to / from);
    shape.pop_back();
  }
  context.output_view(0, 0, input, shape);
}

void broadcast_to(Context& context) {
  context.output_view(0, 0, context.input(0).broadcast_to(context.vector(1)));
}

void tile(Context& context) {
  Tiling tiling(context.input(0), context.vector(1));
  context.output_view(0, 0, tiling.pieces, tiling.shape);
}

void transpose(Context& context) {
  Dims order = context.vector(1);
  for (int64_t& axis : order) axis = normalize_axis(axis, context.rank(0));
  View view = context.input(0).permute(order);
  bool is_complex = view.dtype == DType::kComplex64 || view.dtype == DType::kComplex128;
  if (!is_complex || context.op() == "Transpose") return context.output_view(0, 0, view);
  View output = context.output(0, view.shape);
  copy(context.device, view, output);
  // The sign of the imaginary part is an element's last bit.
  int64_t words = size_of(view.dtype) / 4;
  View last =
      View::dense(output.address, DType::kUint32, {view.elements(), words}).select(1, words - 1);
  map(context.device, "FlipTopBit", {last}, last);
}

// The older op, which has a flag for each axis.
void reverse_flagged(Context& context) {
  View view = context.input(0);
  require(context.shape(1) == Dims{view.rank()} && view.rank() <= 8);
  require(view.rank() == 0 || view.shape[0] > 0);
  bool flags[8];
  context.read(1, flags);
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (flags[axis]) view = view.reverse(axis);
  }
  context.output_view(0, 0, view);
}

void reverse(Context& context) {
  View view = context.input(0);
  std::vector<bool> seen(view.rank());
  for (int64_t given : context.vector(1)) {
    int axis = normalize_axis(given, view.rank());
    require(!seen[axis]);
    seen[axis] = true;
    view = view.reverse(axis);
  }
  context.output_view(0, 0, view);
}

void pad(Context& context) {
  const View& input = context.input(0);
  require(context.shape(1) == Dims{input.rank(), 2});
  Dims paddings = context.integers(1), before, shape = input.shape;
  for (int64_t amount : paddings) require(amount >= 0 && amount <= INT32_MAX);
  for (int axis = 0; axis < input.rank(); ++axis) {
    before.push_back(paddings[2 * axis]);
    shape[axis] += paddings[2 * axis] + paddings[2 * axis + 1];
  }
  Element value = context.input_count() > 2 ? context.element(2) : Element{};
  if (shape == input.shape) return context.output_view(0, 0, input);
  tfdml::pad(context.device, input, context.output(0, shape), before, value);
}

}  // namespace tfdml::ops
