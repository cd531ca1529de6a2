// Picking rows of ragged tensors.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/scan.h"

namespace tfdml::ops {
namespace {

// Writes the splits of the picked rows, and gives the rows of the next level that those hold.
Scratch descend(Context& context, const View& splits, int64_t below, const View& rows,
                const View& new_splits) {
  Device& device = context.device;
  int64_t count = rows.elements(), old_count = splits.shape[0] - 1;
  Scratch lengths(device, DType::kInt64, {old_count}), starts(device, DType::kInt64, {count});
  map(device, "RowLength", {splits.slice(0, 0, old_count), splits.slice(0, 1, old_count)}, lengths,
      {{narrow(below)}, context.fault()});
  gather(device, splits, rows, starts);
  fill(device, new_splits.slice(0, 0, 1));
  gather(device, lengths, rows, new_splits.slice(0, 1, count));
  scan(device, Scanner::kSum, new_splits, 0, new_splits);
  int64_t total = narrow(last_of(device, new_splits, 0));
  Scratch sources(device, DType::kInt32, {total});
  if (total == 0) return sources;
  Scratch places = converted(device, iota(device, total), DType::kInt64);
  Scratch owners =
      search(device, new_splits.slice(0, 1, count).unsqueeze(0), places.unsqueeze(0), true);
  map(device, "Sub", {starts, new_splits.slice(0, 0, count)}, starts);
  Scratch shifts(device, DType::kInt64, {total});
  gather(device, starts, owners.flat(), shifts);
  map(device, "AddV2", {places, shifts}, places);
  tfdml::cast(device, places, sources);
  return sources;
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

}  // namespace tfdml::ops
