// Pooling of images viewed as primitives/window.h describes.
#pragma once

#include "primitives/view.h"
#include "primitives/window.h"
#include "runtime/device.h"

namespace tfdml {

void max_pool(Device& device, const Window& window, const View& input, const View& output);
void average_pool(Device& device, const Window& window, const View& input, const View& output);

// Each window's gradient goes to its first largest pixel.
void max_pool_gradient(Device& device, const Window& window, const View& input,
                       const View& output_gradient, const View& input_gradient);
void average_pool_gradient(Device& device, const Window& window, const View& output_gradient,
                           const View& input_gradient);

}  // namespace tfdml
