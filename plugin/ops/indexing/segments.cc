// Reductions of the rows that share an id.
#include <cmath>

#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/scan.h"

namespace tfdml::ops {
namespace {

// What the CPU gives a segment that has no rows: for Max and Min, the finite extremes.
Element identity_of(Combiner combiner, DType dtype) {
  if (combiner == Combiner::kAdd) return {};
  if (combiner == Combiner::kMultiply) return one_of(dtype);
  const DTypeRow& row = row_of(dtype);
  return element_of(combiner == Combiner::kMax ? row.lowest_bits : row.highest_bits);
}

Average average_of(const std::string& op) {
  if (op.find("Mean") != std::string::npos) return Average::kMean;
  return op.find("SqrtN") != std::string::npos ? Average::kRootOfCount : Average::kNone;
}

void reduce_unsorted(Context& context, const IndexRules& rules) {
  const View &data = context.input(0), &ids = context.input(1);
  int64_t segments = context.integer(2);
  require(ids.shape == sizes_between(data.shape, 0, ids.rank()));
  View output = context.output(0, joined({segments}, data.shape, ids.rank()));
  Combiner combiner = combiner_of(context.op());
  fill(context.device, output, identity_of(combiner, data.dtype));
  if (data.empty()) return;
  scatter(context.device, combiner, locate_along(context, ids, segments, rules),
          as_rows(data, ids.rank()), as_rows(output));
}

int64_t count_segments(Context& context, const View& ids) {
  int64_t last = last_of(context.device, ids, -1);
  require(last < INT32_MAX && (last >= 0 || ids.empty()));
  return last + 1;
}

void reduce_sorted(Context& context, const View& ids, int64_t segments, Fault fault,
                   std::optional<View> sources) {
  const View& data = context.input(0);
  View output = context.output(0, joined({segments}, data.shape, 1));
  Combiner combiner = combiner_of(context.op());
  fill(context.device, output, combiner == Combiner::kMultiply ? one_of(data.dtype) : Element{});
  Scratch rows = locate_along(context, ids, segments, {fault, false, IndexOrder::kNotFalling});
  scatter(
      context.device, combiner, rows, as_rows(data), as_rows(output),
      {.sorted = true, .replaces = true, .average = average_of(context.op()), .sources = sources});
}

// For each entry of a sparse segment reduction: the row that it read, and the segment that it fed.
struct Entries {
  Scratch rows, segments;
};

Entries entries_of_gradient(Context& context) {
  const View &indices = context.input(1), &ids = context.input(2);
  require(indices.rank() == 1 && ids.shape == indices.shape);
  int64_t rows = context.integer(3), segments = context.given(0).size(0);
  require(rows > 0 || indices.empty());
  Fault fault = context.fault();
  return {locate_along(context, indices, rows, {fault}),
          locate_along(context, ids, segments, {fault})};
}

// The share of its segment's gradient that each entry gets.
Scratch shares_of(Context& context, const View& segments) {
  Device& device = context.device;
  Scratch one(device, DType::kFloat32, {}), shares(device, DType::kFloat32, segments.shape);
  Scratch counts(device, DType::kFloat32, {context.shape(0)[0], 1});
  fill(device, one, one_of(one.dtype));
  fill(device, counts);
  scatter(device, Combiner::kAdd, segments, one.broadcast_to({segments.elements(), 1}), counts);
  gather(device, counts, segments, shares);
  map(device, "SegmentShare", {shares}, shares,
      {{int32_t{average_of(context.op()) == Average::kRootOfCount}}});
  return shares;
}

void spread_gradient(Context& context, const Entries& entries, int64_t row_count, bool sorted) {
  const View& gradient = context.input(0);
  View output = context.output(0, joined({row_count}, gradient.shape, 1));
  fill(context.device, output);
  std::optional<Scratch> shares;
  if (average_of(context.op()) != Average::kNone) shares = shares_of(context, entries.segments);
  scatter(context.device, Combiner::kAdd, entries.rows.flat(), as_rows(gradient), as_rows(output),
          {.sorted = sorted, .sources = View(entries.segments), .weights = shares});
}

}  // namespace

int64_t last_of(Device& device, const View& integers, int64_t if_empty) {
  require(integers.dtype == DType::kInt32 || integers.dtype == DType::kInt64);
  if (integers.empty()) return if_empty;
  View last = integers.flat().select(0, integers.elements() - 1);
  int64_t value = 0;
  device.memory.download(&value, last.address, last.bytes());
  return last.dtype == DType::kInt32 ? static_cast<int32_t>(value) : value;
}

void unsorted_segments(Context& context) {
  // Negative ids are dropped.
  Fault fault = context.given(0).empty()
                    ? kNoFault
                    : context.check_indices(context.input(1), context.integer(2), -INFINITY);
  reduce_unsorted(context, {fault, true});
}

// These have no CPU kernel to word an error, only XLA's, which drops ids that are out of range.
void counted_segments(Context& context) {
  if (context.rank(0) < 1 || context.shape(1) != Dims{context.shape(0)[0]} ||
      context.rank(2) != 0 || context.integer(2) < 0) {
    throw Error(ErrorCode::kInvalidArgument, context.op(),
                " needs a segment id for each row of data, and a scalar num_segments of 0 or more");
  }
  reduce_unsorted(context, {});
}

void sorted_segments(Context& context) {
  const View& ids = context.input(1);
  require(ids.shape == Dims{context.given(0).size(0)});
  int64_t segments = count_segments(context, ids);
  reduce_sorted(context, ids, segments, context.fault(), {});
}

void sparse_segments(Context& context) {
  const View &indices = context.input(1), &ids = context.input(2);
  require(indices.rank() == 1 && ids.shape == indices.shape);
  int64_t segments = context.input_count() > 3 ? context.integer(3) : count_segments(context, ids);
  Fault fault = context.fault();
  Scratch sources = locate_along(context, indices, context.given(0).size(0), {fault});
  reduce_sorted(context, ids, segments, fault, View(sources));
}

void sparse_segments_gradient(Context& context) {
  Entries entries = entries_of_gradient(context);
  spread_gradient(context, entries, context.integer(3), false);
}

// Gives only the rows that were read, and their indices.
void sparse_segments_sparse_gradient(Context& context) {
  Device& device = context.device;
  Entries given = entries_of_gradient(context);
  require(context.integer(3) >= 0);
  context.settle_fault();
  int64_t count = given.rows.elements();
  Sorted sorted = sort(device, given.rows);
  View rows = sorted.keys.flat();

  Entries packed{{device, DType::kInt32, {count}}, {device, DType::kInt32, {count}}};
  gather(device, given.segments, sorted.order, packed.segments);
  if (count > 0) {
    fill(device, packed.rows.slice(0, 0, 1));
    map(device, "RowDiffers", {rows.slice(0, 0, count - 1), rows.slice(0, 1, count - 1)},
        packed.rows.slice(0, 1, count - 1));
    scan(device, Scanner::kSum, packed.rows, 0, packed.rows);
  }
  Scratch distinct(device, DType::kInt32, {last_of(device, packed.rows, -1) + 1});
  scatter(device, Combiner::kAssign, packed.rows, as_rows(rows), as_rows(distinct),
          {.sorted = true});
  cast(device, distinct, context.output(1, distinct.shape));
  spread_gradient(context, packed, distinct.elements(), true);
}

}  // namespace tfdml::ops
