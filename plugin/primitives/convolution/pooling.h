// Pooling of images viewed as primitives/convolution/window.h describes.
#pragma once

#include "primitives/convolution/window.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

void max_pool(Device& device, const Window& window, const View& input, const View& output);
void average_pool(Device& device, const Window& window, const View& input, const View& output);

// Each window's gradient goes to its first largest pixel.
void max_pool_gradient(Device& device, const Window& window, const View& input,
                       const View& output_gradient, const View& input_gradient);
void average_pool_gradient(Device& device, const Window& window, const View& output_gradient,
                           const View& input_gradient);

// Also writes each pixel's index in `input` as an int64, counted from its own image's start unless
// `across_batch`. The indices are laid out as the output is.
void max_pool_with_indices(Device& device, const Window& window, const View& input,
                           bool across_batch, const View& output, const View& indices);
// Pools `others`, which is laid out as `input` is, by taking the pixels that a max pool takes.
void pool_as_chosen(Device& device, const Window& window, const View& input, const View& others,
                    const View& output);

}  // namespace tfdml
