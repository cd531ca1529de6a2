// Convolutions in which each output channel reads one input channel.
#pragma once

#include "primitives/convolution/convolution.h"

namespace tfdml {

// As convolve() and convolve_input_gradient(), for a dense filter and no empty view.
void depthwise_output(Device& device, const Convolution& convolution);
void depthwise_input_gradient(Device& device, const Convolution& convolution);

// Adds up, for each input pixel, what the windows that cover it give it. `shares` is float32, and
// has the three axes of the taps before the five of an output with the input's channels.
void sum_windows(Device& device, const Window& window, const View& shares, const View& input);

}  // namespace tfdml
