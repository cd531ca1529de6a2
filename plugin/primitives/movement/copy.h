// Moving and making elements of any plain dtype.
#pragma once

#include <array>

#include "primitives/scratch.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// The bytes of one element.
using Element = std::array<uint32_t, 4>;

inline Element element_of(uint64_t bits) {
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
}
inline Element one_of(DType dtype) { return element_of(row_of(dtype).one_bits); }

// `from` is broadcast to the shape of `to`.
void copy(Device& device, const View& from, const View& to);
void copy_bytes(Device& device, Address from, Address to, int64_t bytes);
void fill(Device& device, const View& view, const Element& value = {});
// to = condition ? a : b.
void where(Device& device, const View& condition, const View& a, const View& b, const View& to);
// Copies `from` into `to` at `before`, and fills the rest.
void pad(Device& device, const View& from, const View& to, const Dims& before,
         const Element& value = {});
// A copy where the dtypes are the same.
void cast(Device& device, const View& from, const View& to);

// A dense copy, in `dtype`.
Scratch converted(Device& device, const View& from, DType dtype);
// 0, 1, 2 ... as int32.
Scratch iota(Device& device, int64_t count);

}  // namespace tfdml
