#include "primitives/movement/copy.h"

#include <algorithm>
#include <string>

#include "primitives/cuts.h"
#include "primitives/elementwise/map.h"
#include "primitives/elementwise/walk.h"
#include "primitives/launch.h"
#include "primitives/movement/movement_parameters.h"

namespace tfdml {
namespace {

// No shader type is 16 bytes long, so such an element is two, along a new last axis.
View in_halves(const View& view) {
  View result{view.address, DType::kUint64, view.shape, view.strides};
  for (int64_t& stride : result.strides) stride *= 2;
  result.shape.push_back(2);
  result.strides.push_back(1);
  return result;
}

bool is_double_width(const View& view) { return size_of(view.dtype) == 16; }

int axis_along_memory(const View& view) {
  return static_cast<int>(std::ranges::find(view.strides, 1) - view.strides.begin());
}

// Takes collapsed views. It does the copy if their memory runs along different axes.
bool try_transpose(Device& device, const View& from, const View& to) {
  int column_axis = axis_along_memory(from), row_axis = axis_along_memory(to), rank = to.rank();
  if (row_axis == column_axis || std::max(row_axis, column_axis) == rank ||
      rank > 2 + int{kMostTransposeBatchAxes}) {
    return false;
  }
  int64_t rows = to.shape[row_axis], columns = to.shape[column_axis];
  if (std::min(rows, columns) < kTransposeEdge / 2) return false;
  TransposeParameters parameters{.column_tiles = ceil_div(columns, kTransposeEdge),
                                 .row_tiles = ceil_div(rows, kTransposeEdge),
                                 .batch = {1, 1, 1, 1},
                                 .rows = rows,
                                 .columns = columns,
                                 .source_row_stride = narrow(from.strides[row_axis]),
                                 .target_column_stride = narrow(to.strides[column_axis])};
  for (int axis = rank - 1, slot = 0; axis >= 0; --axis) {
    if (axis == row_axis || axis == column_axis) continue;
    parameters.batch[slot] = to.shape[axis];
    parameters.source_batch_strides[slot] = narrow(from.strides[axis]);
    parameters.target_batch_strides[slot++] = narrow(to.strides[axis]);
  }
  int64_t tiles = narrow(to.elements()) / (rows * columns) * parameters.column_tiles.value *
                  parameters.row_tiles.value;
  const hal::Shader& program = shader({"transpose", bits_of(to.dtype)});
  launch(device, program, {reads(from), writes(to)}, parameters, tiles * program.group_size,
         8 * to.elements());
  return true;
}

// What its elements are moved as.
DType word_of(DType dtype) {
  int64_t size = size_of(dtype);
  require(size >= 1 && size <= 8);
  return size == 1   ? DType::kUint8
         : size == 2 ? DType::kUint16
         : size == 4 ? DType::kUint32
                     : DType::kUint64;
}

}  // namespace

void copy(Device& device, const View& from, const View& to) {
  require(size_of(from.dtype) == size_of(to.dtype));
  if (is_double_width(to)) return copy(device, in_halves(from), in_halves(to));
  View views[] = {from.broadcast_to(to.shape), to};
  if (to.empty()) return;
  collapse(views);
  if (std::optional<Cut> cut = cut_for(device, views)) {
    for (int which : {0, 1}) copy(device, cut->half(views[0], which), cut->half(views[1], which));
    return;
  }
  if (views[1].rank() > int{kMaxWalkRank}) {
    auto axis = static_cast<int>(std::ranges::min_element(views[1].shape) - views[1].shape.begin());
    for (int64_t i = 0; i < views[1].shape[axis]; ++i) {
      copy(device, views[0].select(axis, i), views[1].select(axis, i));
    }
    return;
  }
  // A software adapter has caches to do that, and pays dearly for a barrier.
  if (!device.features().software && try_transpose(device, views[0], views[1])) return;
  map(device, "Copy", word_of(to.dtype), {views[0]}, {views[1]});
}

void copy_bytes(Device& device, Address from, Address to, int64_t bytes) {
  DType unit = (from | to | bytes) % 4 == 0 ? DType::kUint32 : DType::kUint8;
  Dims shape{bytes / size_of(unit)};
  copy(device, View::dense(from, unit, shape), View::dense(to, unit, shape));
}

void fill(Device& device, const View& view, const Element& value) {
  if (is_double_width(view)) {
    fill(device, in_halves(view).select(view.rank(), 0), value);
    return fill(device, in_halves(view).select(view.rank(), 1), {value[2], value[3]});
  }
  map(device, "Fill", word_of(view.dtype), {}, {view},
      {{static_cast<int32_t>(value[0]), static_cast<int32_t>(value[1])}});
}

void where(Device& device, const View& condition, const View& a, const View& b, const View& to) {
  if (is_double_width(to)) {
    return where(device, condition.unsqueeze(condition.rank()), in_halves(a), in_halves(b),
                 in_halves(to));
  }
  map(device, "Where", word_of(to.dtype), {condition, a, b}, {to});
}

void cast(Device& device, const View& from, const View& to) {
  if (from.dtype == to.dtype) return copy(device, from, to);
  map(device, std::string("CastTo_") + name_of(to.dtype), {from}, to);
}

Scratch converted(Device& device, const View& from, DType dtype) {
  Scratch result(device, dtype, from.shape);
  cast(device, from, result);
  return result;
}

Scratch iota(Device& device, int64_t count) {
  Scratch result(device, DType::kInt32, {count});
  map(device, "Iota", DType::kInt32, {}, {result});
  return result;
}

}  // namespace tfdml
