// Ops that overwrite a part of a tensor or a variable, and those that make a tensor to be filled.
#include "ops/kernel.h"
#include "ops/strided_slice.h"
#include "tf/variables.h"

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

}  // namespace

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
