// Lookups in tensors and variables.
#include "ops/indexing/indices.h"
#include "tf/kernel/variables.h"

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
  gather_batches(context.device, source, locate_checked(context, indices, limit), output);
}

void gather_coordinates(Context& context, const View& table) {
  const View& indices = context.input(1);
  require(table.rank() >= 1 && indices.size(-1) <= std::min(table.rank(), 7));
  int depth = static_cast<int>(indices.size(-1)), last = indices.rank() - 1;
  Dims leading = sizes_between(indices.shape, 0, last);
  View output = context.output(0, joined(leading, table.shape, depth));
  if (product(leading) == 0) return;
  require(!table.empty());
  Scratch rows =
      locate_checked(context, as_rows(indices, last), sizes_between(table.shape, 0, depth));
  gather(context.device, as_rows(table, depth), rows, output);
}

int batch_axes_of(Context& context) {
  if (!context.attributes.has("batch_dims")) return 0;
  int64_t given = context.attributes.integer("batch_dims");
  int rank = context.rank(1);
  return given == rank ? rank : normalize_axis(given, rank);
}

// For indices that TensorFlow keeps on the host, as they decide the shapes of outputs.
Scratch uploaded(Device& device, const std::vector<int32_t>& rows) {
  Scratch result(device, DType::kInt32, {std::ssize(rows)});
  device.memory.upload(result.address, rows.data(), result.bytes());
  return result;
}

}  // namespace

void gather_tensor(Context& context) {
  const View& table = context.input(0);
  int batch_axes = batch_axes_of(context);
  int axis = context.input_count() > 2 ? normalize_axis(context.integer(2), table.rank()) : 0;
  gather_axis(context, table, axis, batch_axes);
}

void gather_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kReadRows);
  require(variables[0].dtype == context.output_dtype(0));
  require(context.attributes.integer("batch_dims") >= 0);
  int batch_axes = batch_axes_of(context);
  gather_axis(context, variables[0], batch_axes, batch_axes);
}

void gather_nd_tensor(Context& context) { gather_coordinates(context, context.input(0)); }

void gather_nd_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kReadRows);
  require(variables[0].dtype == context.output_dtype(0));
  gather_coordinates(context, variables[0]);
}

void partition(Context& context) {
  const View& data = context.input(0);
  int axes = context.rank(1);
  require(context.shape(1) == sizes_between(data.shape, 0, axes));
  require(context.given(1).elements() <= INT32_MAX);
  std::vector<std::vector<int32_t>> parts(context.output_count());
  int32_t row = 0;
  for (int64_t part : context.integers(1)) {
    require(part >= 0 && part < std::ssize(parts));
    parts[part].push_back(row++);
  }
  for (int i = 0; i < context.output_count(); ++i) {
    View output = context.output(i, joined({std::ssize(parts[i])}, data.shape, axes));
    gather(context.device, as_rows(data, axes), uploaded(context.device, parts[i]), output);
  }
}

void stitch(Context& context) {
  int count = context.input_count() / 2;
  Dims row_shape = joined({}, context.shape(count), context.rank(0));
  std::vector<int32_t> sources;
  int32_t total = 0;
  for (int i = 0; i < count; ++i) {
    require(context.shape(count + i) == joined(context.shape(i), row_shape, 0));
    for (int64_t row : context.integers(i)) {
      require(row >= 0 && row < INT32_MAX && total < INT32_MAX);
      if (row >= std::ssize(sources)) sources.resize(row + 1, -1);
      sources[row] = total++;
    }
  }
  View output = context.output(0, joined({std::ssize(sources)}, row_shape, 0));
  if (output.empty()) return;
  Scratch stacked(context.device, output.dtype, {total, product(row_shape)});
  int64_t next = 0;
  for (int i = 0; i < count; ++i) {
    View rows = as_rows(context.input(count + i), context.rank(i));
    copy(context.device, rows, stacked.slice(0, next, rows.shape[0]));
    next += rows.shape[0];
  }
  gather(context.device, stacked, uploaded(context.device, sources), output);
}

}  // namespace tfdml::ops
