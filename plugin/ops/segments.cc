// Reductions of the rows that share an id.
#include "ops/indices.h"

namespace tfdml::ops {
namespace {

// What the CPU gives a segment that has no rows: for Max and Min, the finite extremes.
Element identity_of(Combiner combiner, DType dtype) {
  if (combiner == Combiner::kAdd) return {};
  if (combiner == Combiner::kMultiply) return one_of(dtype);
  bool lowest = combiner == Combiner::kMax;
  if (dtype == DType::kFloat32) return {lowest ? 0xff7fffffu : 0x7f7fffffu};
  if (dtype == DType::kFloat16) return {lowest ? 0xfbffu : 0x7bffu};
  return lowest ? Element{0, 0x80000000} : Element{0xffffffff, 0x7fffffff};
}

}  // namespace

void unsorted_segments(Context& context) {
  const View &data = context.input(0), &ids = context.input(1);
  int64_t segments = context.integer(2);
  require(ids.shape == sizes_between(data.shape, 0, ids.rank()));
  View output = context.output(0, joined({segments}, data.shape, ids.rank()));
  Combiner combiner = combiner_of(context.op());
  fill(context.device, output, identity_of(combiner, data.dtype));
  if (data.empty()) return;
  Scratch rows =
      locate_along(context, ids, segments, {context.fault("a segment id is out of range"), true});
  scatter(context.device, combiner, rows, as_rows(data, ids.rank()), as_rows(output));
}

}  // namespace tfdml::ops
