// Non-maximum suppression.
#include <bit>
#include <cfloat>

#include "ops/indexing/indices.h"
#include "primitives/images/suppression.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

float real_input(Context& context, int index) {
  return std::bit_cast<float>(context.element(index)[0]);
}

// Along the last axis.
void count_picks(Device& device, const View& picks, const View& counts) {
  Scratch ones(device, DType::kInt32, picks.shape);
  map(device, "IsPicked", {picks}, ones);
  reduce_axis(device, Reducer::kSum, ones, picks.rank() - 1, counts);
}

}  // namespace

void suppress_boxes(Context& context) {
  Device& device = context.device;
  const View &boxes = context.input(0), &scores = context.input(1);
  require(scores.rank() == 1 && boxes.shape == Dims{scores.shape[0], 4});
  int64_t most = context.integer(2);
  float overlap = real_input(context, 3),
        least = context.input_count() > 4 ? real_input(context, 4) : -FLT_MAX;
  bool is_soft = context.input_count() > 5 && real_input(context, 5) != 0;
  require(most >= 0 && overlap >= 0 && overlap <= 1 && !is_soft);
  bool pads = context.attributes.flag("pad_to_max_output_size");
  Picked picked = suppress_overlaps(
      device, boxes.unsqueeze(0).unsqueeze(0), scores.unsqueeze(0).unsqueeze(0),
      {pads ? most : std::min(most, scores.shape[0]), overlap, least, false, context.fault()});
  Scratch count(device, DType::kInt32, {1});
  count_picks(device, picked.boxes.flat(), count);
  context.settle_fault();
  int64_t length = pads ? most : last_of(device, count, 0);
  View picks = picked.boxes.flat().slice(0, 0, length);
  map(device, "PickOrZero", {picks}, context.output(0, {length}));
  context.note_bounds_of_result(0, {0, std::max(static_cast<double>(scores.shape[0] - 1), 0.0)});
  if (context.output_count() > 1)
    copy(device, count.reshape({}), context.output(context.output_count() - 1, {}));
  if (context.output_count() < 3) return;
  map(device, "ScoreOrZero", {picked.scores.flat().slice(0, 0, length), picks},
      context.output(1, {length}));
}

void suppress_boxes_by_class(Context& context) {
  Device& device = context.device;
  const View &boxes = context.input(0), &scores = context.input(1);
  require(scores.rank() == 3 && boxes.rank() == 4 && !scores.empty());
  int64_t examples = scores.shape[0], count = scores.shape[1], classes = scores.shape[2];
  int64_t kinds = boxes.shape[2], of_a_class = context.integer(2), length = context.integer(3);
  float overlap = real_input(context, 4);
  require(boxes.shape == Dims{examples, count, kinds, 4} && (kinds == 1 || kinds == classes));
  require(of_a_class > 0 && length > 0 && overlap >= 0 && overlap <= 1);
  if (context.attributes.flag("pad_per_class")) length = std::min(length, of_a_class * classes);
  // One more than is wanted shows a tie for the last place.
  int64_t picks = std::min(of_a_class, count), all = classes * picks;
  int64_t ranked = std::min(length + 1, all), kept = std::min(length, all);
  Picked picked = suppress_overlaps(
      device, boxes.permute({0, 2, 1, 3}).broadcast_to({examples, classes, count, 4}),
      scores.permute({0, 2, 1}), {picks, overlap, real_input(context, 5), true, context.fault()});
  Scratch keys(device, DType::kInt32, {examples, all});
  map(device, "FallingKey", {picked.scores.reshape(keys.shape)}, keys);
  Sorted top = sort(device, keys, ranked);
  Scratch best(device, DType::kFloat32, {examples, ranked}),
      chosen(device, DType::kInt32, best.shape);
  gather_batches(device, picked.scores.reshape({examples, 1, all, 1}), top.order, best);
  gather_batches(device, picked.boxes.reshape({examples, 1, all, 1}), top.order, chosen);
  Scratch next(device, DType::kFloat32, {examples, kept}),
      rows(device, DType::kInt32, {examples, length});
  pad(device, best.slice(1, 1, ranked - 1), next, {0, 0}, {UINT32_MAX});

  View outputs[] = {context.output(0, {examples, length, 4}), context.output(1, rows.shape),
                    context.output(2, rows.shape)};
  fill(device, rows, {UINT32_MAX});
  for (int i : {1, 2}) fill(device, outputs[i]);
  auto front = [&](const View& view) { return view.slice(1, 0, kept); };
  map(device, "Detection", DType::kFloat32,
      {front(best), next, front(chosen), front(top.order.reshape(best.shape))},
      {front(rows), front(outputs[1]), front(outputs[2])},
      {{static_cast<int32_t>(picks), static_cast<int32_t>(kinds)}, context.fault()});
  gather_batches(device, boxes.reshape({examples, 1, count * kinds, 4}), rows, outputs[0]);
  if (context.attributes.flag("clip_boxes")) map(device, "InUnitSquare", {outputs[0]}, outputs[0]);
  count_picks(device, rows, context.output(3, {examples}));
}

}  // namespace tfdml::ops
