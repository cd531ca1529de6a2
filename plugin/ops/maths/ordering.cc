// Ops that run along an axis: running totals, ranks and searches.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/scan.h"

namespace tfdml::ops {

void cumulative(Context& context) {
  const View& input = context.input(0);
  int axis = normalize_axis(context.integer(1), input.rank());
  Scanner scanner = context.op() == "Cumsum"    ? Scanner::kSum
                    : context.op() == "Cumprod" ? Scanner::kProduct
                                                : Scanner::kLogSumExp;
  scan(context.device, scanner, input, axis, context.output(0, input.shape),
       {context.attributes.flag("exclusive"), context.attributes.flag("reverse")});
}

void top_k(Context& context) {
  Device& device = context.device;
  const View& input = context.input(0);
  int64_t k = context.integer(1), length = input.size(-1);
  require(k >= 0 && k <= length && context.output_dtype(1) != DType::kInt16);
  Dims shape = input.shape;
  shape.back() = k;
  View values = context.output(0, shape), indices = context.output(1, shape);
  if (values.empty()) return;
  View lines = as_rows(input, input.rank() - 1);
  Scratch keys(device, size_of(input.dtype) == 8 ? DType::kInt64 : DType::kInt32, lines.shape);
  map(device, "FallingKey", {lines}, keys);
  Sorted top = sort(device, keys, k);
  gather_batches(device, lines.reshape({lines.shape[0], 1, length, 1}), top.order, values);
  cast(device, top.order.reshape(shape), indices);
}

void in_top_k(Context& context) {
  Device& device = context.device;
  const View &predictions = context.input(0), &targets = context.input(1);
  require(predictions.rank() == 2 && targets.shape == Dims{predictions.shape[0]});
  int64_t k = context.attributes.has("k") ? context.attributes.integer("k") : context.integer(2);
  int64_t count = predictions.shape[0], classes = predictions.shape[1];
  require(classes < 1 << 24);  // Rivals are counted in float32.
  Scratch rows = locate_along(context, targets, classes, {});
  Scratch own(device, DType::kFloat32, {count, 1}), rivals(device, DType::kFloat32, {count});
  gather_batches(device, predictions.reshape({count, 1, classes, 1}), rows, own);
  Scratch beats(device, DType::kFloat32, predictions.shape);
  map(device, "Beats", {predictions, own}, beats);
  reduce_axis(device, Reducer::kSum, beats, 1, rivals);
  map(device, "InTopK", {rivals, rows}, context.output(0, {count}), {{static_cast<float>(k)}});
}

void search_sorted(Context& context) {
  Scratch places =
      search(context.device, context.input(0), context.input(1), context.op() == "UpperBound");
  cast(context.device, places, context.output(0, places.shape));
}

// The n-th true element is where the running count first exceeds n.
Scratch true_positions(Device& device, const View& mask) {
  Scratch counts = converted(device, mask.flat().unsqueeze(0), DType::kInt32);
  scan(device, Scanner::kSum, counts, 1, counts);
  return search(device, counts, iota(device, last_of(device, counts, 0)).unsqueeze(0), true);
}

void true_coordinates(Context& context) {
  Device& device = context.device;
  View mask = context.input(0);
  require(mask.rank() >= 1 && mask.rank() <= 8);
  std::optional<Scratch> truth;
  if (mask.dtype != DType::kBool) mask = truth.emplace(converted(device, mask, DType::kBool));
  Scratch places = true_positions(device, mask);
  View output = context.output(0, {places.elements(), mask.rank()});
  for (int axis = 0; axis < mask.rank(); ++axis) {
    map(device, "Coordinate", {places.flat()}, output.select(1, axis),
        {{static_cast<int32_t>(mask.strides[axis]), static_cast<int32_t>(mask.shape[axis])}});
  }
}

void reverse_sequences(Context& context) {
  Device& device = context.device;
  const View &input = context.input(0), &lengths = context.input(1);
  int64_t time = context.attributes.integer("seq_dim");
  int64_t batch = context.attributes.integer("batch_dim");
  require(time != batch && std::min(time, batch) >= 0 && std::max(time, batch) < input.rank());
  require(input.rank() <= 5 && lengths.shape == Dims{input.shape[batch]});
  require(!input.empty() || lengths.empty());  // No shader would check them.
  int axes = static_cast<int>(std::max(time, batch)) + 1;
  Scratch rows(device, DType::kInt32, sizes_between(input.shape, 0, axes));
  require(rows.elements() <= INT32_MAX);
  auto along = [&](const View& vector, int64_t axis) {
    Dims shape(axes, 1);
    shape[axis] = vector.elements();
    return vector.reshape(shape);
  };
  Scratch steps = iota(device, input.shape[time]);
  map(device, "ReversedRow", {along(lengths, batch), along(steps, time)}, rows,
      {{static_cast<int32_t>(input.shape[time]), static_cast<int32_t>(rows.strides[time])},
       context.fault()});
  gather(device, as_rows(input, axes), rows, context.output(0, input.shape));
}

}  // namespace tfdml::ops
