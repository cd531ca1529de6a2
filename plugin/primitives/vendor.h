// Offers matrix products and convolutions to DirectML. Each function returns false where our
// shaders are to do the work; the result may then hold anything.
#pragma once

#include "primitives/convolution.h"
#include "primitives/view.h"
#include "runtime/device.h"
#include "runtime/vendor.h"

namespace tfdml {

bool vendor_matmul(Device& device, const View& a, const View& b, const View& out);
bool vendor_convolve(Device& device, VendorKind::Role role, const Convolution& convolution);

}  // namespace tfdml
