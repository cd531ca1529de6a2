#include "primitives/convolution/phases.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "primitives/movement/copy.h"

namespace tfdml {

std::vector<Phase> prepare_phases(Device& device, const Window& window, const View& filter,
                                  const View& input) {
  std::vector<Phase> phases{{{}, filter, input}};
  for (int axis = 0; axis < 3; ++axis) {
    int64_t stride = window.stride[axis], dilation = window.dilation[axis];
    int64_t size = input.shape[axis + 1], common = std::gcd(stride, dilation);
    int64_t tap_step = stride / common;
    for (const Phase& whole : std::exchange(phases, {})) {
      for (int64_t tap = 0; tap < std::min(window.size[axis], tap_step); ++tap) {
        int64_t first = ((tap * dilation - window.padding[axis]) % stride + stride) % stride;
        if (first >= size) continue;
        int64_t taps = ceil_div(window.size[axis] - tap, tap_step);
        int64_t last_tap = tap + (taps - 1) * tap_step;
        Phase& phase = phases.emplace_back(whole);
        phase.window.size[axis] = taps;
        phase.window.dilation[axis] = dilation / common;
        phase.window.padding[axis] = (last_tap * dilation - first - window.padding[axis]) / stride;
        phase.filter = whole.filter.slice(axis, last_tap, taps, -tap_step);
        phase.target = whole.target.slice(axis + 1, first, ceil_div(size - first, stride), stride);
      }
    }
  }
  int64_t covered = 0;
  for (const Phase& phase : phases) covered += phase.target.elements();
  if (covered < input.elements()) fill(device, input);
  return phases;
}

}  // namespace tfdml
