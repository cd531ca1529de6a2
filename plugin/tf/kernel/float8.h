// TensorFlow's C API registers no kernel for float8, so no tensor on the device has such a dtype.
// Models only round to it, which an op of ours does in a graph.
#pragma once

#include "primitives/dtype.h"
#include "tf/kernel/own_ops.h"

namespace tfdml {

inline constexpr DType kFloat8E5m2{24}, kFloat8E4m3{25};
inline bool is_float8(DType dtype) { return dtype == kFloat8E5m2 || dtype == kFloat8E4m3; }

}  // namespace tfdml
