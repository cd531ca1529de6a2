// Lookups in tensors and variables.
#include "ops/indices.h"
#include "tf/variables.h"

namespace tfdml::ops {
namespace {

void gather_axis(Context& context, const View& table, int axis, int batch_axes) {
  const View& indices = context.input(1);
  Dims batch = sizes_between(table.shape, 0, batch_axes);
  Dims outer = sizes_between(table.shape, batch_axes, axis);
  require(axis < table.rank() && batch == sizes_between(indices.shape, 0, batch_axes));
  Dims leading = joined(sizes_between(table.shape, 0, axis), indices.shape, batch_axes);
  View output = context.output(0, joined(leading, table.shape, axis + 1));
  if (output.empty()) return;
  int64_t limit = table.shape[axis];
  View source =
      table.reshape({product(batch), product(outer), limit, table.fold(0, axis + 1).shape[2]});
  gather_batches(context.device, source,
                 locate_along(context, indices, limit, {index_fault(context)}), output);
}

void gather_coordinates(Context& context, const View& table) {
  const View& indices = context.input(1);
  require(table.rank() >= 1 && indices.size(-1) <= std::min(table.rank(), 7));
  int depth = static_cast<int>(indices.size(-1)), last = indices.rank() - 1;
  Dims leading = sizes_between(indices.shape, 0, last);
  View output = context.output(0, joined(leading, table.shape, depth));
  if (product(leading) == 0) return;
  require(!table.empty());
  Scratch rows = locate(context.device, as_rows(indices, last),
                        sizes_between(table.shape, 0, depth), {index_fault(context)});
  gather(context.device, as_rows(table, depth), rows, output);
}

int batch_axes_of(Context& context) {
  if (!context.attributes.has("batch_dims")) return 0;
  int64_t given = context.attributes.integer("batch_dims");
  int rank = context.rank(1);
  return given == rank ? rank : normalize_axis(given, rank);
}

}  // namespace

void gather_tensor(Context& context) {
  const View& table = context.input(0);
  int batch_axes = batch_axes_of(context);
  int axis = context.input_count() > 2 ? normalize_axis(context.integer(2), table.rank()) : 0;
  gather_axis(context, table, axis, batch_axes);
}

void gather_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kRows);
  require(variables[0].dtype == context.output_dtype(0));
  require(context.attributes.integer("batch_dims") >= 0);
  int batch_axes = batch_axes_of(context);
  gather_axis(context, variables[0], batch_axes, batch_axes);
}

void gather_nd_tensor(Context& context) { gather_coordinates(context, context.input(0)); }

void gather_nd_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kRows);
  require(variables[0].dtype == context.output_dtype(0));
  gather_coordinates(context, variables[0]);
}

}  // namespace tfdml::ops
