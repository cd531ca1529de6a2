// Ops that find, bucket and reorder ids and sparse coordinates.
#include "ops/indexing/indices.h"
#include "primitives/indexing/sort.h"
#include "primitives/reductions/scan.h"

namespace tfdml::ops {
namespace {

MapOptions with_numbers(int64_t first, int64_t second = 0) {
  auto word = [](int64_t number, int shift) { return static_cast<int32_t>(number >> shift); };
  return {{word(first, 0), word(first, 32), word(second, 0), word(second, 32)}};
}

// The row-major place of each row of coordinates. The CPU decides what those outside the shape
// mean.
Scratch places_of(Context& context, const View& coordinates, const Dims& shape) {
  require(coordinates.rank() == 2 && coordinates.shape[1] == std::ssize(shape) && !shape.empty());
  require(product(shape) > 0);
  Scratch places(context.device, DType::kInt64, {coordinates.shape[0]});
  fill(context.device, places);
  bool is_inside =
      is_known_within(context, coordinates, {0, static_cast<double>(std::ranges::min(shape) - 1)});
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    MapOptions options = with_numbers(shape[axis]);
    options.fault = is_inside ? kNoFault : context.fault();
    map(context.device, "AddCoordinate", {places, coordinates.select(1, axis)}, places, options);
  }
  return places;
}

// As the first two outputs.
void put_in_order(Context& context, const View& coordinates, const View& values,
                  const Dims& shape) {
  Scratch places = places_of(context, coordinates, shape);
  View outputs[] = {context.output(0, coordinates.shape), context.output(1, values.shape)};
  if (values.empty()) return;
  Sorted sorted = sort(context.device, places);
  gather(context.device, coordinates, sorted.order.flat(), outputs[0]);
  gather(context.device, values, sorted.order.flat(), outputs[1]);
}

}  // namespace

// Equal ids keep their order in a sort, so the first of each run is where that id first appears.
void unique(Context& context) {
  Device& device = context.device;
  const View& ids = context.input(0);
  require(ids.rank() == 1);
  Scratch firsts(device, DType::kInt32, ids.shape), ranks(device, DType::kInt32, ids.shape);
  if (!ids.empty()) {
    Sorted sorted = sort(device, ids);
    Scratch runs = search(device, sorted.keys.flat().unsqueeze(0), ids.unsqueeze(0), false);
    gather(device, sorted.order.flat(), runs.flat(), firsts);
    map(device, "IsOwnPosition", {firsts}, ranks);
    scan(device, Scanner::kSum, ranks, 0, ranks);
  }
  int64_t count = last_of(device, ranks, 0);
  View values = context.output(0, {count}), places = context.output(1, ids.shape);
  if (context.output_count() == 3) context.output(2, {count});
  if (ids.empty()) return;
  Bounds bounds = bounds_of(context, ids);
  Scratch heads = search(device, ranks.unsqueeze(0), iota(device, count).unsqueeze(0), true);
  gather(device, ids, heads.flat(), values);
  Scratch found = search(device, heads, firsts.unsqueeze(0), false);
  tfdml::cast(device, found.flat(), places);
  context.note_bounds_of_result(0, bounds);
  context.note_bounds_of_result(1, {0, static_cast<double>(count - 1)});
  if (context.output_count() < 3) return;
  Scratch one(device, DType::kInt64, {1, 1}), counts(device, DType::kInt64, {count, 1});
  fill(device, one, element_of(1));
  fill(device, counts);
  scatter(device, Combiner::kAdd, found.flat(), one.broadcast_to({ids.shape[0], 1}), counts);
  tfdml::cast(device, counts.flat(), context.output(2, {count}));
}

void bucketize(Context& context) {
  Device& device = context.device;
  const View& input = context.input(0);
  const std::vector<float>& given = context.attributes.reals("boundaries");
  require(std::ranges::is_sorted(given) && !given.empty());
  View output = context.output(0, input.shape);
  if (input.empty()) return;
  Scratch boundaries(device, DType::kFloat32, {1, std::ssize(given)});
  device.memory.upload(boundaries.address, given.data(), boundaries.bytes());
  Scratch buckets =
      search(device, converted(device, boundaries, input.dtype), input.flat().unsqueeze(0), true);
  copy(device, buckets.reshape(input.shape), output);
  context.note_bounds_of_result(0, {0, static_cast<double>(given.size())});
}

void sparse_reorder(Context& context) {
  const View &coordinates = context.input(0), &values = context.input(1);
  require(coordinates.rank() == 2 && values.shape == Dims{coordinates.shape[0]});
  put_in_order(context, coordinates, values, context.vector(2));
}

void sparse_concat(Context& context) {
  Device& device = context.device;
  int count = context.input_count() / 3;
  Dims shape = context.vector(2 * count), offsets;
  int64_t rank = std::ssize(shape), total = 0;
  int axis = normalize_axis(context.attributes.integer("concat_dim"), static_cast<int>(rank));
  shape[axis] = 0;
  for (int i = 0; i < count; ++i) {
    Dims own = context.vector(2 * count + i);
    require(std::ssize(own) == rank && product(own) >= 0 && context.rank(count + i) == 1);
    require(context.shape(i) == Dims{context.shape(count + i)[0], rank});
    offsets.push_back(shape[axis]);
    own[axis] = shape[axis] += own[axis];
    require(own == shape);
    total += context.shape(i)[0];
  }
  Scratch coordinates(device, DType::kInt64, {total, rank});
  Scratch values(device, context.dtype(count), {total});
  for (int64_t i = 0, next = 0; i < count; next += context.shape(static_cast<int>(i++))[0]) {
    const View& own = context.input(static_cast<int>(i));
    View part = coordinates.slice(0, next, own.shape[0]), moved = part.select(1, axis);
    copy(device, own, part);
    map(device, "MovedBy", {moved}, moved, with_numbers(offsets[i]));
    copy(device, context.input(count + static_cast<int>(i)), values.slice(0, next, own.shape[0]));
  }
  context.output_values(2, {rank}, shape.data());
  put_in_order(context, coordinates, values, shape);
}

// The entries keep their order within each part. It reads back only how many each has.
void sparse_split(Context& context) {
  Device& device = context.device;
  const View &coordinates = context.input(1), &values = context.input(2);
  Dims shape = context.vector(3);
  int64_t rank = std::ssize(shape), count = context.output_count() / 3;
  int axis = normalize_axis(context.integer(0), static_cast<int>(rank));
  require(values.rank() == 1 && coordinates.shape == Dims{values.shape[0], rank});
  require(product(shape) >= 0 && count <= shape[axis]);
  Dims starts;
  for (int64_t i = 0; i <= count; ++i) {
    starts.push_back(i * (shape[axis] / count) + std::min(i, shape[axis] % count));
  }
  Scratch limits(device, DType::kInt64, {1, count + 1});
  device.memory.upload(limits.address, starts.data(), limits.bytes());
  std::vector<int32_t> ends(count + 1);
  std::optional<Sorted> sorted;
  if (!values.empty()) {
    places_of(context, coordinates, shape);  // For its check.
    Scratch along = converted(device, coordinates.select(1, axis).unsqueeze(0), DType::kInt64);
    // Part i has the number i + 1, and what lies outside the shape 0 or one too many.
    sorted = sort(device, search(device, limits, along, true));
    Scratch found = search(device, sorted->keys.flat().unsqueeze(0),
                           iota(device, count + 1).unsqueeze(0), true);
    device.memory.download(ends.data(), found.address, found.bytes());
    require(ends[0] == 0 && ends[count] == values.shape[0]);
  }
  for (int i = 0; i < count; ++i) {
    int64_t entries = ends[i + 1] - ends[i];
    View moved = context.output(i, {entries, rank});
    View picked = context.output(static_cast<int>(count) + i, {entries});
    shape[axis] = starts[i + 1] - starts[i];
    context.output_values(2 * static_cast<int>(count) + i, {rank}, shape.data());
    if (entries == 0) continue;
    View own = sorted->order.flat().slice(0, ends[i], entries);
    gather(device, coordinates, own, moved);
    gather(device, values, own, picked);
    map(device, "MovedBy", {moved.select(1, axis)}, moved.select(1, axis),
        with_numbers(-starts[i]));
  }
}

void sparse_reshape(Context& context) {
  const View& coordinates = context.input(0);
  Dims old = context.vector(1), shape = context.vector(2);
  if (auto unknown = std::ranges::find(shape, -1); unknown != shape.end()) {
    *unknown = 1;
    require(product(shape) > 0);
    *unknown = product(old) / product(shape);
  }
  require(!shape.empty() && product(shape) == product(old));
  Scratch places = places_of(context, coordinates, old);
  View output = context.output(0, {coordinates.shape[0], std::ssize(shape)});
  context.output_values(1, {std::ssize(shape)}, shape.data());
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    map(context.device, "CoordinateOf", {places}, output.select(1, axis),
        with_numbers(product(std::span(shape).subspan(axis + 1)), shape[axis]));
  }
}

}  // namespace tfdml::ops
