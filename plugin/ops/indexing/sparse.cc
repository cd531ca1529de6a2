// Ops on sparse tensors.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

// Of a dense vector.
void clear_rows(Device& device, const View& rows, const View& target) {
  Scratch zeros(device, target.dtype, {rows.elements(), 1});
  fill(device, zeros);
  scatter(device, Combiner::kAssign, rows, zeros, as_rows(target));
}

// Where the entries are whose indices all lie from `start` to `start + reach`, both included.
Scratch entries_within(Device& device, const View& indices, const View& start, const View& reach) {
  Scratch inside(device, DType::kBool, indices.shape);
  Scratch kept(device, DType::kBool, {indices.shape[0]});
  map(device, "Within", {indices, start, reach}, inside);
  reduce_axis(device, Reducer::kAll, inside, 1, kept);
  return true_positions(device, kept);
}

}  // namespace

void sparse_to_dense(Context& context) {
  View indices = context.input(0);
  while (indices.rank() < 2) indices = indices.unsqueeze(indices.rank());
  const View &values = context.input(2), &background = context.input(3);
  Dims shape = context.vector(1), count{indices.shape[0]};
  require(background.rank() == 0 && (values.rank() == 0 || values.shape == count) &&
          !shape.empty());
  bool sorted = context.attributes.flag("validate_indices");
  Scratch rows = locate(context.device, indices, shape,
                        {context.fault(), false, sorted ? IndexOrder::kRising : IndexOrder::kAny});
  View output = context.output(0, shape);
  copy(context.device, background, output);
  scatter(context.device, Combiner::kAssign, rows, values.broadcast_to(count).unsqueeze(1),
          as_rows(output, output.rank()), {.sorted = sorted});
}

// Each entry of the sparse matrix adds a multiple of one row of the dense one.
void sparse_times_dense(Context& context) {
  const View &indices = context.input(0), &values = context.input(1);
  Dims sizes = context.vector(2);
  View dense = context.input(3);
  require(sizes.size() == 2 && dense.rank() == 2 && values.rank() == 1);
  require(indices.shape == Dims{values.shape[0], 2});
  int inner = context.attributes.flag("adjoint_a") ? 0 : 1, outer = 1 - inner;
  if (context.attributes.flag("adjoint_b")) dense = dense.permute({1, 0});
  require(sizes[inner] == dense.shape[0]);
  View output = context.output(0, {sizes[outer], dense.shape[1]});
  fill(context.device, output);
  if (output.empty() || dense.empty()) return;

  auto rows_along = [&](int axis) {
    return locate_checked(context, indices.slice(1, axis, 1), Dims{sizes[axis]});
  };
  Scratch rows = rows_along(outer), sources = rows_along(inner);
  Scratch weights = converted(context.device, values, DType::kFloat32);
  scatter(context.device, Combiner::kAdd, rows, dense, output,
          {.sources = View(sources), .weights = View(weights)});
}

void slice_entries(Context& context) {
  Device& device = context.device;
  const View &indices = context.input(0), &values = context.input(1);
  Dims shape = context.vector(2), start = context.vector(3), reach = context.vector(4);
  int64_t rank = std::ssize(shape);
  require(values.rank() == 1 && indices.shape == Dims{values.shape[0], rank} && rank > 0);
  require(std::ssize(start) == rank && std::ssize(reach) == rank);
  for (int64_t i = 0; i < rank; ++i) {
    require(std::min({shape[i], start[i], reach[i]}) >= 0);
    shape[i] = std::clamp<int64_t>(shape[i] - start[i], 0, reach[i]--);
  }
  Scratch reach_on_device(device, DType::kInt64, {rank});
  device.memory.upload(reach_on_device.address, reach.data(), reach_on_device.bytes());
  Scratch kept = entries_within(device, indices, context.input(3), reach_on_device);
  View moved = context.output(0, {kept.elements(), rank});
  gather(device, indices, kept, moved);
  map(device, "Sub", {moved, context.input(3)}, moved);
  gather(device, values, kept, context.output(1, {kept.elements()}));
  context.output_values(2, {rank}, shape.data());
}

// The slice's size is not given, but the box round its entries holds the same ones.
void slice_entries_gradient(Context& context) {
  Device& device = context.device;
  const View &gradient = context.input(0), &indices = context.input(1);
  const View &start = context.input(2), &moved = context.input(3);
  require(gradient.rank() == 1 && start.rank() == 1 && indices.rank() == 2 && !start.empty());
  require(indices.shape[1] == start.shape[0]);
  require(moved.shape == Dims{gradient.shape[0], start.shape[0]});
  View output = context.output(0, {indices.shape[0]});
  fill(device, output);
  if (gradient.empty()) return;
  Scratch reach(device, DType::kInt64, start.shape);
  reduce_axis(device, Reducer::kMax, moved, 0, reach);
  Scratch kept = entries_within(device, indices, start, reach);
  require(kept.elements() == gradient.elements());
  Scratch expected(device, DType::kInt64, moved.shape), wrong(device, DType::kBool, moved.shape);
  gather(device, indices, kept, expected);
  map(device, "Sub", {expected, start}, expected);
  map(device, "NotEqual", {expected, moved}, wrong);
  require(true_positions(device, wrong).empty());
  scatter(device, Combiner::kAssign, kept.flat(), as_rows(gradient), as_rows(output));
}

// Appends an entry for each empty row, and sorts all by row.
void fill_empty_rows(Context& context) {
  Device& device = context.device;
  const View &indices = context.input(0), &values = context.input(1), &filler = context.input(3);
  Dims shape = context.vector(2);
  require(values.rank() == 1 && filler.rank() == 0 && !shape.empty());
  int64_t given = values.shape[0], rank = std::ssize(shape);
  require(indices.shape == Dims{given, rank} && (shape[0] > 0 || given == 0));
  Scratch rows = locate_checked(context, indices.slice(1, 0, 1), Dims{shape[0]});
  context.settle_fault();
  View is_empty = context.output(2, {shape[0]});
  fill(device, is_empty, one_of(is_empty.dtype));
  clear_rows(device, rows, is_empty);
  Scratch empty_rows = true_positions(device, is_empty);

  int64_t added = empty_rows.elements(), total = given + added;
  auto extended = [&](const View& old) {
    Scratch result(device, old.dtype, joined({total}, old.shape, 1));
    pad(device, old, result, Dims(old.rank()));
    return result;
  };
  Scratch all_rows = extended(rows), all_indices = extended(indices), all_values = extended(values);
  copy(device, empty_rows.flat(), all_rows.slice(0, given, added));
  cast(device, empty_rows.flat(), all_indices.slice(0, given, added).select(1, 0));
  copy(device, filler, all_values.slice(0, given, added));

  Sorted sorted = sort(device, all_rows);
  gather(device, all_indices, sorted.order, context.output(0, {total, rank}));
  gather(device, all_values, sorted.order, context.output(1, {total}));
  Sorted inverse = sort(device, sorted.order);
  cast(device, inverse.order.flat().slice(0, 0, given), context.output(3, {given}));
}

void fill_empty_rows_gradient(Context& context) {
  Device& device = context.device;
  const View &places = context.input(0), &gradient = context.input(1);
  require(places.rank() == 1 && gradient.rank() == 1);
  Scratch rows = locate_checked(context, places, gradient.shape[0]);
  gather(device, gradient, rows, context.output(0, places.shape));
  Scratch of_filler = converted(device, gradient, gradient.dtype);
  clear_rows(device, rows, of_filler);
  reduce_axis(device, Reducer::kSum, of_filler, 0, context.output(1, {}));
}

}  // namespace tfdml::ops
