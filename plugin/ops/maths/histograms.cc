// Counts of how often each whole number occurs.
#include "ops/indexing/indices.h"

namespace tfdml::ops {

void count_bins(Context& context) {
  Device& device = context.device;
  const View &values = context.input(0), &weights = context.input(2);
  int64_t bins = context.integer(1);
  bool is_dense = context.op() == "DenseBincount", by_line = is_dense && values.rank() == 2;
  require(!is_dense || values.rank() == 1 || by_line);
  require(weights.empty() || weights.shape == values.shape);
  Dims shape = by_line ? Dims{values.shape[0], bins} : Dims{bins};
  require(product(shape) <= INT32_MAX && (bins > 0 || values.empty()));
  View output = context.output(0, shape);
  fill(device, output);
  if (values.empty()) return;

  View lines = as_rows(values, by_line);
  Scratch rows(device, DType::kInt32, lines.shape), numbers = iota(device, lines.shape[0]);
  map(device, "BinRow", {lines, numbers.unsqueeze(1)}, rows,
      {{static_cast<int32_t>(bins)}, context.fault()});
  Scratch one(device, output.dtype, {});
  fill(device, one, one_of(one.dtype));
  bool only_marks = context.attributes.flag("binary_output");
  scatter(device, only_marks ? Combiner::kAssign : Combiner::kAdd, rows.flat(),
          only_marks || weights.empty() ? one.broadcast_to({values.elements(), 1})
                                        : as_rows(weights.flat()),
          as_rows(output.flat()));
}

}  // namespace tfdml::ops
