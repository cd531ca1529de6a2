#include "primitives/copy.h"

#include <algorithm>
#include <string>

#include "primitives/launch.h"
#include "primitives/map.h"
#include "primitives/walk.h"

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

// Takes collapsed views of [batch,] rows, columns, where only `from` is column-major.
bool try_transpose(Device& device, View from, View to) {
  constexpr int64_t kEdge = 32;
  if (from.rank() == 2) from = from.unsqueeze(0), to = to.unsqueeze(0);
  int64_t size = size_of(from.dtype);
  if (from.rank() != 3 || (size != 2 && size != 4) || std::min(to.shape[1], to.shape[2]) < 16 ||
      !to.is_dense() || !from.permute({0, 2, 1}).is_dense()) {
    return false;
  }
  int64_t rows = to.shape[2], columns = to.shape[1];
  struct {
    Divisor column_tiles, row_tiles;
    int32_t rows, columns;
  } parameters{ceil_div(columns, kEdge), ceil_div(rows, kEdge), narrow(rows), narrow(columns)};
  launch(device, shader({"transpose", bits_of(to.dtype)}), {reads(from), writes(to)}, parameters,
         to.shape[0] * ceil_div(columns, kEdge) * ceil_div(rows, kEdge), 8 * to.elements());
  return true;
}

}  // namespace

Element one_of(DType dtype) {
  if (dtype == DType::kFloat32 || dtype == DType::kComplex64) return {0x3f800000};
  if (dtype == DType::kFloat64 || dtype == DType::kComplex128) return {0, 0x3ff00000};
  if (dtype == DType::kFloat16) return {0x3c00};
  if (dtype == DType::kBfloat16) return {0x3f80};
  return {1};
}

void copy(Device& device, const View& from, const View& to) {
  require(size_of(from.dtype) == size_of(to.dtype));
  if (is_double_width(to)) return copy(device, in_halves(from), in_halves(to));
  View views[] = {from.broadcast_to(to.shape), to};
  if (to.empty()) return;
  collapse(views);
  if (views[1].rank() > Walk::kMaxRank) {
    auto axis = static_cast<int>(std::ranges::min_element(views[1].shape) - views[1].shape.begin());
    for (int64_t i = 0; i < views[1].shape[axis]; ++i) {
      copy(device, views[0].select(axis, i), views[1].select(axis, i));
    }
    return;
  }
  if (try_transpose(device, views[0], views[1])) return;
  map(device, "Copy", bits_of(to.dtype), {views[0]}, {views[1]});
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
  map(device, "Fill", bits_of(view.dtype), {}, {view},
      {{static_cast<int32_t>(value[0]), static_cast<int32_t>(value[1])}});
}

void where(Device& device, const View& condition, const View& a, const View& b, const View& to) {
  if (is_double_width(to)) {
    return where(device, condition.unsqueeze(condition.rank()), in_halves(a), in_halves(b),
                 in_halves(to));
  }
  map(device, "Where", bits_of(to.dtype), {condition, a, b}, {to});
}

void pad(Device& device, const View& from, const View& to, const Dims& before,
         const Element& value) {
  View inside = to;
  for (int axis = 0; axis < to.rank(); ++axis) {
    inside = inside.slice(axis, before[axis], from.shape[axis]);
  }
  // A large tensor is worth a dispatch for each border, to save writing its inside twice.
  if (from.elements() < (1 << 20)) {
    if (from.shape != to.shape) fill(device, to, value);
  } else {
    View rest = to;
    for (int axis = 0; axis < to.rank(); ++axis) {
      int64_t end = before[axis] + from.shape[axis];
      fill(device, rest.slice(axis, 0, before[axis]), value);
      fill(device, rest.slice(axis, end, to.shape[axis] - end), value);
      rest = rest.slice(axis, before[axis], from.shape[axis]);
    }
  }
  copy(device, from, inside);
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
  map(device, "Iota", "int32", {}, {result});
  return result;
}

}  // namespace tfdml
