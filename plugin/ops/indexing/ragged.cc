// Picking rows of ragged tensors, and making ragged ranges.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/scan.h"

namespace tfdml::ops {
namespace {

// The values of all rows, one after another: each row's start, and then steps of its delta, if any.
void write_ranges(Device& device, const View& splits, const View& starts, const View* deltas,
                  const View& values) {
  int64_t count = starts.elements(), total = values.elements();
  if (total == 0) return;
  Scratch steps = converted(device, iota(device, total), DType::kInt64);
  Scratch owners = search(device, splits.slice(0, 1, count).unsqueeze(0), steps.unsqueeze(0), true);
  auto apply = [&](const char* formula, const View& of_each_row) {
    gather(device, of_each_row, owners.flat(), values);
    map(device, formula, {steps, values}, steps);
  };
  apply("Sub", splits);
  if (deltas) apply("Mul", *deltas);
  gather(device, starts, owners.flat(), values);
  map(device, "AddV2", {steps, values}, values);
}

// Turns the lengths after its first element into splits, and gives the last.
int64_t add_up(Device& device, const View& splits) {
  fill(device, splits.slice(0, 0, 1));
  scan(device, Scanner::kSum, splits, 0, splits);
  return narrow(last_of(device, splits, 0));
}

// Writes the splits of the picked rows, and gives the rows of the next level that those hold.
Scratch descend(Context& context, const View& splits, int64_t below, const View& rows,
                const View& new_splits) {
  Device& device = context.device;
  int64_t count = rows.elements(), old_count = splits.shape[0] - 1;
  Scratch lengths(device, DType::kInt64, {old_count}), starts(device, DType::kInt64, {count});
  map(device, "RowLength", {splits.slice(0, 0, old_count), splits.slice(0, 1, old_count)}, lengths,
      {{narrow(below)}, context.fault()});
  gather(device, splits, rows, starts);
  gather(device, lengths, rows, new_splits.slice(0, 1, count));
  Scratch sources(device, DType::kInt64, {add_up(device, new_splits)});
  write_ranges(device, new_splits, starts, nullptr, sources);
  return converted(device, sources, DType::kInt32);
}

}  // namespace

// It reads back one size for each ragged axis.
void ragged_gather(Context& context) {
  int levels = context.input_count() - 2;
  const View &values = context.input(levels), &indices = context.input(levels + 1);
  int uniform = indices.rank() - 1;
  require(values.rank() > 0 && uniform >= 0 && context.output_count() == uniform + levels + 1);
  for (int level = 0; level < levels; ++level) {
    require(context.rank(level) == 1 && context.shape(level)[0] > 1);
  }
  for (int64_t axis = 0, outer = 1; axis < uniform; ++axis) {
    Dims splits((outer *= indices.shape[axis]) + 1);
    for (int64_t i = 0; i <= outer; ++i) splits[i] = i * indices.shape[axis + 1];
    context.output_values(static_cast<int>(axis), {outer + 1}, splits.data());
  }
  Scratch rows = locate_checked(context, indices, context.shape(0)[0] - 1);
  for (int level = 0; level < levels; ++level) {
    int64_t below = context.shape(level + 1)[0] - (level + 1 < levels);
    rows = descend(context, context.input(level), below, rows,
                   context.output(uniform + level, {rows.elements() + 1}));
  }
  gather(context.device, values, rows,
         context.output(uniform + levels, joined({rows.elements()}, values.shape, 1)));
}

void ragged_range(Context& context) {
  Device& device = context.device;
  std::optional<int64_t> rows;
  for (int i = 0; i < 3; ++i) {
    if (context.rank(i) == 0) continue;
    require(context.rank(i) == 1 && rows.value_or(context.shape(i)[0]) == context.shape(i)[0]);
    rows = context.shape(i)[0];
  }
  int64_t count = rows.value_or(1);
  Scratch given(device, DType::kInt64, {3, count}), splits(device, DType::kInt64, {count + 1});
  for (int i = 0; i < 3; ++i)
    copy(device, context.input(i).broadcast_to({count}), given.select(0, i));
  View starts = given.select(0, 0), deltas = given.select(0, 2);
  map(device, "RangeLength", {starts, given.select(0, 1), deltas}, splits.slice(0, 1, count));
  int64_t total = add_up(device, splits);
  copy(device, splits, context.output(0, {count + 1}));
  write_ranges(device, splits, starts, &deltas, context.output(1, {total}));
}

}  // namespace tfdml::ops
