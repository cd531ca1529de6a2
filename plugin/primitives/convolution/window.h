#pragma once

#include <array>
#include <cstdint>

namespace tfdml {

using Triple = std::array<int64_t, 3>;

// One thread loops over a window, so a larger one could outlast the time budget.
inline constexpr int64_t kMostWindowTaps = 1 << 18;

// A window that slides over images viewed as [batch, depth, height, width, channel], whatever
// their order in memory. A 2-D image has a depth of 1.
struct Window {
  Triple size = {1, 1, 1};
  Triple stride = {1, 1, 1};
  Triple dilation = {1, 1, 1};
  Triple padding = {0, 0, 0};  // Before the image; what follows it is implied by the output's size.

  int64_t taps() const { return size[0] * size[1] * size[2]; }
};

}  // namespace tfdml
