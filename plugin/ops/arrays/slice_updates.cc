// Ops that overwrite a part of a tensor or a variable, and those that make a tensor to be filled.
#include "ops/arrays/strided_slice.h"
#include "ops/kernel.h"
#include "primitives/indexing/gather.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
namespace {

View without_unit_axes(View view) {
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    if (view.shape[axis] == 1) view = view.select(axis, 0);
  }
  return view;
}

// The last input, broadcast to what a slice selects and without its axes of size 1.
View slice_value(Context& context, const Dims& shape) {
  View value = context.input(4);
  while (value.rank() > std::ssize(shape) && value.shape[0] == 1) value = value.select(0, 0);
  return without_unit_axes(value.broadcast_to(shape));
}

// XLA moves a window that would reach outside back in.
View clamped_window(View view, const Dims& starts, const Dims& sizes) {
  require(std::ssize(starts) == view.rank() && starts.size() == sizes.size());
  for (int axis = 0; axis < view.rank(); ++axis) {
    require(sizes[axis] >= 0 && sizes[axis] <= view.shape[axis]);
    int64_t start = std::clamp<int64_t>(starts[axis], 0, view.shape[axis] - sizes[axis]);
    view = view.slice(axis, start, sizes[axis]);
  }
  return view;
}

// The same for int64 starts, which are on the GPU: an axis at a time, without waiting for them.
void gather_window(Context& context) {
  Device& device = context.device;
  View source = context.input(0), starts = context.input(1);
  Dims sizes = context.vector(2);
  require(starts.shape == Dims{source.rank()});
  clamped_window(source, Dims(source.rank()), sizes);
  std::optional<Scratch> narrowed;
  for (int axis = 0; axis < source.rank() && product(sizes) > 0; ++axis) {
    Dims shape = source.shape;
    int64_t slack = std::exchange(shape[axis], sizes[axis]) - sizes[axis];
    if (slack == 0) continue;
    Scratch rows(device, DType::kInt32, {sizes[axis]}), next(device, source.dtype, shape);
    map(device, "WindowRows", {starts.select(0, axis)}, rows, {{narrow(slack)}});
    gather_batches(device, source.fold(axis, axis + 1).unsqueeze(0), rows, next);
    source = narrowed.emplace(std::move(next));
  }
  View output = context.output(0, sizes);
  if (!output.empty()) copy(device, source, output);
}

}  // namespace

void dynamic_slice(Context& context) {
  if (context.dtype(1) == DType::kInt64) return gather_window(context);
  context.output_view(0, 0, clamped_window(context.input(0), context.vector(1), context.vector(2)));
}

void update_dynamic_slice(Context& context) {
  const View &input = context.input(0), &update = context.input(1);
  Dims starts = context.vector(2);
  clamped_window(input, starts, update.shape);  // It declines before the input is reused.
  View output = context.output(0, input.shape, {0});
  if (output.address != input.address) copy(context.device, input, output);
  copy(context.device, update, clamped_window(output, starts, update.shape));
}

void update_strided_slice(Context& context) {
  const View& input = context.input(0);
  View value = slice_value(context, select_strided(context, input, 1).shape);
  View output = context.output(0, input.shape, {0});
  if (output.address != input.address) copy(context.device, input, output);
  copy(context.device, value, without_unit_axes(select_strided(context, output, 1).view));
}

void assign_strided_slice(Context& context) {
  Variables variables(context, 1, VariableUse::kWhole);
  require(variables[0].dtype == context.dtype(4));
  auto [view, shape] = select_strided(context, variables[0], 1);
  copy(context.device, slice_value(context, shape), without_unit_axes(view));
}

// Zeros even where they are not asked for, so that no result depends on what memory last held.
void blank_tensor(Context& context) {
  Dims shape = context.input_count() ? context.vector(0) : context.attributes.integers("shape");
  fill(context.device, context.output(0, shape));
}

// TensorFlow rewrites this into a blank tensor and an update for each row, wherever it optimizes.
void parallel_concat(Context& context) {
  Dims shape = context.attributes.integers("shape"), row = shape;
  require(!shape.empty() && std::exchange(row[0], 1) == context.input_count());
  for (int i = 0; i < context.input_count(); ++i) require(context.shape(i) == row);
  View output = context.output(0, shape);
  for (int i = 0; i < context.input_count(); ++i) {
    copy(context.device, context.input(i), output.slice(0, i, 1));
  }
}

// All the updates of one concatenation write to the tensor that they share as their input.
void update_parallel_concat(Context& context) {
  View row = context.input(0).slice(0, context.attributes.integer("loc"), 1);
  require(context.shape(1) == row.shape);
  copy(context.device, context.input(1), row);
  call(api::TF_SetOutput, context.handle, 0, context.input_tensor(0).get());
}

}  // namespace tfdml::ops
