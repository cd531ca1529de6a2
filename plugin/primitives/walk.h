// How a shader's threads run over several views of one shape. Mirrors
// shaders/modules/strided.slang.
#pragma once

#include <span>

#include "primitives/launch.h"

namespace tfdml {

// The elements are cut into blocks, and `span` threads go through each in `turns`. A turn covers
// `period` elements, `lanes` to a thread. Up to three are left over, and have a thread each.
struct Spread {
  Divisor span;
  uint32_t threads, block_threads;
  uint32_t block_elements, lanes;
  uint32_t turns, period;
  uint32_t padding[2];
};

struct Walk {
  static constexpr int kMaxRank = 8;
  static constexpr int kGroupSize = 256;

  Spread spread{};
  uint32_t rank = 0, padding[3] = {};
  Divisor sizes[kMaxRank];  // Innermost first.
  int32_t strides[kMaxRank][hal::kMaxBindings] = {};
  int32_t steps[hal::kMaxBindings] = {};  // From one turn to the next.

  // The views are collapsed, and those from `first_output` on are written.
  Walk(const Device& device, std::span<const View> views, size_t first_output, int most_turns);

  int64_t groups() const { return ceil_div(spread.threads, kGroupSize); }
  // A turn costs about the same whether it has one element or four.
  double work(size_t accesses) const {
    return 16.0 * spread.threads * spread.turns * static_cast<double>(accesses);
  }
};

}  // namespace tfdml
