#pragma once

#include "primitives/products/epilogue.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// out[..., m, n] = a[..., m, k] × b[..., k, n]. The batch axes of `a` and `b` are already broadcast
// to those of `out`, and a transposed operand is a permuted view.
void matmul(Device& device, const View& a, const View& b, const View& out,
            const Epilogue* epilogue = nullptr);

}  // namespace tfdml
