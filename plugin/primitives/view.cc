#include "primitives/view.h"

#include <algorithm>

#include "base/error.h"

namespace tfdml {

int64_t product(std::span<const int64_t> sizes) {
  // Zeros are set aside, since strides and parts of an empty shape must not overflow either.
  constexpr double kLimit = int64_t{1} << 58;
  int64_t result = 1;
  bool empty = false;
  for (int64_t size : sizes) {
    require(size >= 0 && static_cast<double>(result) * static_cast<double>(size) < kLimit);
    empty |= size == 0;
    result *= std::max<int64_t>(size, 1);
  }
  return empty ? 0 : result;
}

std::string describe(const Dims& shape) {
  std::string text;
  for (int64_t size : shape) text += concat(text.empty() ? "" : ",", size);
  return "[" + text + "]";
}

Dims broadcast_shapes(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast_shapes(b, a);
  Dims result = a;
  for (size_t i = 0, j = a.size() - b.size(); i < b.size(); ++i, ++j) {
    require(a[j] == b[i] || a[j] == 1 || b[i] == 1);
    if (a[j] == 1) result[j] = b[i];
  }
  return result;
}

View View::dense(Address address, DType dtype, Dims shape) {
  product(shape);
  Dims strides(shape.size());
  int64_t stride = 1;
  for (size_t i = shape.size(); i-- > 0; stride *= shape[i]) strides[i] = stride;
  return {address, dtype, std::move(shape), std::move(strides)};
}

int64_t View::size(int axis) const {
  require(axis >= -rank() && axis < rank());
  return shape[axis < 0 ? axis + rank() : axis];
}

bool View::is_dense() const {
  int64_t stride = 1;
  for (int i = rank(); i-- > 0; stride *= shape[i]) {
    if (shape[i] != 1 && strides[i] != stride) return empty();
  }
  return true;
}

Region View::region() const {
  int64_t low = 0, high = 0;
  for (int i = 0; i < rank(); ++i) (strides[i] < 0 ? low : high) += (shape[i] - 1) * strides[i];
  return {address + low * size_of(dtype), address + (high + 1) * size_of(dtype)};
}

View View::reshape(Dims new_shape) const {
  require(is_dense() && product(new_shape) == elements());
  return dense(address, dtype, std::move(new_shape));
}

View View::fold(int first, int last) const {
  require(0 <= first && first <= last && last <= rank());
  std::span sizes(shape);
  return reshape({product(sizes.first(first)), product(sizes.subspan(first, last - first)),
                  product(sizes.subspan(last))});
}

View View::permute(const Dims& order) const {
  require(order.size() == shape.size());
  View result = *this;
  for (int i = 0; i < rank(); ++i) {
    require(order[i] >= 0 && order[i] < rank() && std::ranges::count(order, order[i]) == 1);
    result.shape[i] = shape[order[i]];
    result.strides[i] = strides[order[i]];
  }
  return result;
}

View View::slice(int axis, int64_t start, int64_t count, int64_t step) const {
  require(axis >= 0 && axis < rank() && count >= 0 && count <= shape[axis]);
  View result = *this;
  result.shape[axis] = count;
  if (count == 0) return result;
  if (count == 1) step = 1;
  int64_t longest_step = count == 1 ? 1 : shape[axis] / (count - 1);
  require(start >= 0 && start < shape[axis] && step >= -longest_step && step <= longest_step);
  int64_t last = start + (count - 1) * step;
  require(last >= 0 && last < shape[axis]);
  result.address += start * strides[axis] * size_of(dtype);
  result.strides[axis] *= step;
  return result;
}

View View::select(int axis, int64_t index) const {
  View result = slice(axis, index, 1);
  result.shape.erase(result.shape.begin() + axis);
  result.strides.erase(result.strides.begin() + axis);
  return result;
}

View View::reverse(int axis) const { return slice(axis, size(axis) - 1, size(axis), -1); }

View View::unsqueeze(int axis) const {
  require(axis >= 0 && axis <= rank());
  View result = *this;
  result.shape.insert(result.shape.begin() + axis, 1);
  result.strides.insert(result.strides.begin() + axis, 0);
  return result;
}

View View::split(int axis, int64_t outer) const {
  require(axis >= 0 && outer > 0 && size(axis) % outer == 0);
  View result = unsqueeze(axis);
  result.shape[axis] = outer;
  result.shape[axis + 1] /= outer;
  result.strides[axis] = result.shape[axis + 1] * strides[axis];
  return result;
}

View View::broadcast_to(const Dims& new_shape) const {
  require(new_shape.size() >= shape.size());
  View result{address, dtype, new_shape, Dims(new_shape.size())};
  for (size_t i = 0, j = new_shape.size() - shape.size(); i < shape.size(); ++i, ++j) {
    require(shape[i] == new_shape[j] || shape[i] == 1);
    if (shape[i] != 1) result.strides[j] = strides[i];
  }
  return result;
}

View View::as(DType same_size) const {
  require(size_of(same_size) == size_of(dtype));
  return {address, same_size, shape, strides};
}

View transposed(View matrices) {
  require(matrices.rank() >= 2);
  std::iter_swap(matrices.shape.end() - 2, matrices.shape.end() - 1);
  std::iter_swap(matrices.strides.end() - 2, matrices.strides.end() - 1);
  return matrices;
}

Tiling::Tiling(const View& view, const Dims& multiples) : pieces(view), shape(view.shape) {
  require(multiples.size() == shape.size());
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    shape[axis] = product(Dims{shape[axis], multiples[axis]});
    pieces.shape.insert(pieces.shape.begin() + axis, multiples[axis]);
    pieces.strides.insert(pieces.strides.begin() + axis, 0);
  }
}

void collapse(std::span<View> views) {
  int kept = 0, rank = views[0].rank();
  for (int axis = 0; axis < rank; ++axis) {
    int64_t size = views[0].shape[axis];
    if (size == 1) continue;
    bool merges = kept > 0 && std::ranges::all_of(views, [&](const View& view) {
                    return view.strides[kept - 1] == size * view.strides[axis];
                  });
    if (!merges) ++kept;
    for (View& view : views) {
      view.shape[kept - 1] = merges ? view.shape[kept - 1] * size : size;
      view.strides[kept - 1] = view.strides[axis];
    }
  }
  for (View& view : views) {
    view.shape.resize(kept);
    view.strides.resize(kept);
    if (kept == 0) view.shape = view.strides = {1};
  }
}

bool reads_as_quads(const View& view, int axis) {
  if (!starts_on_quad(view)) return false;
  for (int i = 0; i < view.rank(); ++i) {
    if (i != axis && view.shape[i] != 1 && view.strides[i] % 4 != 0) return false;
  }
  return view.strides[axis] == 1 && view.shape[axis] % 4 == 0;
}

}  // namespace tfdml
