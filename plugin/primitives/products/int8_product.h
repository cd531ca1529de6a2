#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// As matmul(), of int8 operands into a dense int32 result.
void int8_product(Device& device, const View& a, const View& b, const View& out);

}  // namespace tfdml
