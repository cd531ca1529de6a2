// Discrete Fourier transforms of any length, in O(n log n).
#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// Transforms the last axes of a dense view, whose lengths are given, and ignores what lies beyond
// them. If either view is float32, the other's last axis has the first length / 2 + 1 frequencies.
void fft(Device& device, const View& input, const Dims& lengths, bool inverse, const View& output);

}  // namespace tfdml
