// Puts a convolution's input gradient as convolutions of stride 1, so that no time goes on the
// zeros between its outputs.
#pragma once

#include <vector>

#include "primitives/convolution/convolution.h"

namespace tfdml {

// Input pixels that lie a stride apart, and so all meet the same few taps.
struct Phase {
  Window window;  // Over the output's gradient. Its padding may be negative.
  View filter;    // Those taps, reversed.
  View target;    // Those pixels.
};

// Only the first three axes of `filter` count. Pixels that no phase has are zeroed.
std::vector<Phase> prepare_phases(Device& device, const Window& window, const View& filter,
                                  const View& input);

}  // namespace tfdml
