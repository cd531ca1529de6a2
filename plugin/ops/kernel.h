// What every file of kernels needs. A kernel is `void name(Context&)` in tfdml::ops, named by a row
// of tools/op_table.
#pragma once

#include <algorithm>
#include <numeric>

#include "primitives/elementwise/map.h"
#include "primitives/movement/copy.h"
#include "primitives/scratch.h"
#include "tf/kernel/context.h"

namespace tfdml::ops {

// Counts a negative axis from the end, and declines one that is out of range.
inline int normalize_axis(int64_t axis, int rank) {
  require(axis >= -rank && axis < rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

// 0, 1, 2 ...
inline Dims all_axes(int rank) {
  Dims axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

inline bool is_channels_first(const Context& context) {
  if (!context.attributes.has("data_format")) return false;
  const std::string& format = context.attributes.text("data_format");
  bool first = format == "NCHW" || format == "NCDHW" || format == "CHANNELS_FIRST";
  require(first || format == "NHWC" || format == "NDHWC" || format == "CHANNELS_LAST");
  return first;
}

}  // namespace tfdml::ops
