#include "ops/kernel.h"
#include "ops/maths/map_op.h"
#include "tf/kernel/bounds.h"

namespace tfdml::ops {

void map_op(Context& context, const MapTraits& traits) {
  std::vector<View> inputs;
  Dims shape = context.shape(0);
  for (int i = 0; i < context.input_count(); ++i) {
    inputs.push_back(context.input(i));
    if (inputs[i].shape == shape) continue;
    require(traits.broadcasts);
    shape = broadcast_shapes(shape, inputs[i].shape);
  }
  MapOptions options;
  for (size_t i = 0; i < traits.scalars.size() && traits.scalars[i]; ++i) {
    options.constants[i] = context.attributes.real(traits.scalars[i]);
  }
  if (traits.divides && is_integer(context.dtype(0)) && bounds_of(context, inputs[1]).holds(0)) {
    options.fault = context.fault(names_division_by_zero(context.op()) ? kDivisionByZero : nullptr);
  }
  View output = context.output(0, shape, {0, context.input_count() - 1});
  map(context.device, context.op(), std::move(inputs), output, options);
}

void equality(Context& context) {
  if (!context.attributes.flag("incompatible_shape_error")) {
    try {
      broadcast_shapes(context.shape(0), context.shape(1));
    } catch (const Declined&) {
      bool answer = context.op() == "NotEqual";
      return context.output_values(0, {}, &answer);
    }
  }
  map_op(context, {});
}

void add_n(Context& context) {
  constexpr const char* kFormulas[] = {"AddV2", "Add3", "Add4"};
  int count = context.input_count();
  for (int i = 0; i < count; ++i) require(context.shape(i) == context.shape(0));
  View sum = context.input(0);
  if (count == 1) return context.output_view(0, 0, sum);
  View output = context.output(0, sum.shape, {0, 1});
  for (int next = 1; next < count; sum = output) {
    std::vector<View> terms{sum};
    while (next < count && terms.size() < 4) terms.push_back(context.input(next++));
    map(context.device, kFormulas[terms.size() - 2], terms, output);
  }
}

void check_numerics(Context& context) {
  Fault fault = context.fault();
  map(context.device, "CheckNumerics", {context.input(0)}, context.output(0, context.shape(0)),
      {{}, fault});
}

void clip_by_value(Context& context) {
  for (int i : {1, 2}) require(context.rank(i) == 0 || context.shape(i) == context.shape(0));
  map_op(context, {});
}

void select(Context& context) {
  const View &condition = context.input(0), &a = context.input(1), &b = context.input(2);
  Dims shape = broadcast_shapes(condition.shape, broadcast_shapes(a.shape, b.shape));
  where(context.device, condition, a, b, context.output(0, shape, {1, 2}));
}

// The older op, whose condition may choose whole rows.
void select_rows(Context& context) {
  View condition = context.input(0);
  const View &a = context.input(1), &b = context.input(2);
  require(a.shape == b.shape);
  if (condition.rank() == 1 && a.rank() > 1) {
    require(condition.shape[0] == a.shape[0]);
    while (condition.rank() < a.rank()) condition = condition.unsqueeze(1);
  } else {
    require(condition.rank() == 0 || condition.shape == a.shape);
  }
  where(context.device, condition, a, b, context.output(0, a.shape, {1, 2}));
}

void cast(Context& context) {
  require(!context.attributes.flag("Truncate"));
  const View& input = context.input(0);
  if (input.dtype == context.output_dtype(0)) return context.output_view(0, 0, input);
  tfdml::cast(context.device, input, context.output(0, input.shape));
}

}  // namespace tfdml::ops
