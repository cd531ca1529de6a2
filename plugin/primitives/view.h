// A strided window on memory. Moving data is mostly a matter of choosing strides.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "primitives/dtype.h"
#include "runtime/memory/address.h"

namespace tfdml {

using Dims = std::vector<int64_t>;

// Declines a negative size or an overflow.
int64_t product(std::span<const int64_t> sizes);
std::string describe(const Dims& shape);
// Declines shapes that do not broadcast.
Dims broadcast_shapes(const Dims& a, const Dims& b);

inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Each method declines arguments that would reach outside the view.
struct View {
  Address address = 0;
  DType dtype = DType::kFloat32;
  Dims shape;
  Dims strides;  // In elements; may be zero or negative.

  static View dense(Address address, DType dtype, Dims shape);

  int rank() const { return static_cast<int>(shape.size()); }
  // A negative axis counts from the end.
  int64_t size(int axis) const;
  int64_t elements() const { return product(shape); }
  int64_t bytes() const { return elements() * size_of(dtype); }
  bool empty() const { return elements() == 0; }
  bool is_dense() const;
  // The bytes that the view can touch.
  Region region() const;

  View reshape(Dims new_shape) const;  // Of a dense view.
  View flat() const { return reshape({elements()}); }
  // As [before, the axes from `first` up to `last`, after]. Of a dense view.
  View fold(int first, int last) const;
  View permute(const Dims& order) const;
  View slice(int axis, int64_t start, int64_t count, int64_t step = 1) const;
  View select(int axis, int64_t index) const;  // Drops the axis.
  View reverse(int axis) const;
  View unsqueeze(int axis) const;
  View split(int axis, int64_t outer) const;  // One axis becomes [outer, size / outer].
  View broadcast_to(const Dims& new_shape) const;
  View as(DType same_size) const;
};

// With its last two axes swapped.
View transposed(View matrices);

// A view repeated along its axes.
struct Tiling {
  View pieces;  // Before each axis of the view, one of stride 0.
  Dims shape;

  Tiling(const View& view, const Dims& multiples);
};

// Drops axes of size 1 and merges neighbours that are contiguous in every view. The views have one
// shape, and keep at least one axis.
void collapse(std::span<View> views);

// Whether the first element is aligned for a load of four.
inline bool starts_on_quad(const View& view) {
  return view.address % (4 * size_of(view.dtype)) == 0;
}
// Whether `axis` runs along memory in aligned groups of four, which a shader can load at once.
bool reads_as_quads(const View& view, int axis);

}  // namespace tfdml
