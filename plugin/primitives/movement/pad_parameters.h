// Padding with one value, in one pass.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kMostPadAxes = 4;

// Both tensors are dense, and are counted in pieces of `words`. Axes come innermost first.
struct PadParameters {
  Divisor target_sizes[kMostPadAxes];
  int4 source_sizes, before;
  uint4 value;
  uint pieces, words, items, unused;
};

}  // namespace tfdml
