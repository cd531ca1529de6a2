#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// By Householder's reflections, with the CPU's signs. The matrices are [batch, m, n] and not empty,
// `q` is dense [batch, m, k], and `r` is [batch, k, n], where k is m or the lesser of m and n.
void factor_qr(Device& device, const View& matrices, const View& q, const View& r);

}  // namespace tfdml
