// Offers matrix products and convolutions to DirectML. Where it declines, or has proved slower, the
// functions call `shaders` instead. They return whether DirectML did the work.
#pragma once

#include <functional>

#include "primitives/convolution.h"
#include "primitives/view.h"
#include "runtime/device.h"
#include "runtime/vendor.h"

namespace tfdml {

using Shaders = std::function<void()>;

bool vendor_matmul(Device& device, const View& a, const View& b, const View& out,
                   const Shaders& shaders);
bool vendor_convolve(Device& device, VendorKind::Role role, const Convolution& convolution,
                     const Shaders& shaders);

}  // namespace tfdml
