#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// Replaces each of dense [batch, n, n] matrices, whose upper triangle is ignored, with its lower
// factor. One that is not positive definite gets a triangle of NaN.
void cholesky(Device& device, const View& matrices);

}  // namespace tfdml
