#pragma once

#include <span>

#include "primitives/launch.h"

namespace tfdml {

// How a shader's threads run over several views of one shape. Mirrors
// shaders/modules/strided.slang.
struct Walk {
  static constexpr int kMaxRank = 8;
  static constexpr int kGroupSize = 256;

  uint32_t quads = 0;
  uint32_t threads = 0;
  uint32_t rank = 0;
  uint32_t padding = 0;
  Divisor sizes[kMaxRank];
  int32_t strides[kMaxRank][hal::kMaxBindings] = {};

  // The views are collapsed, and those from `first_output` on are written.
  Walk(std::span<const View> views, size_t first_output);

  int64_t groups() const { return ceil_div(threads, kGroupSize); }
};

}  // namespace tfdml
