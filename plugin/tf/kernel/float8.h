// TensorFlow's C API registers no kernel for float8, so no tensor on the device has such a dtype.
// Models only round to it, which an op of ours does in a graph.
#pragma once

#include "primitives/dtype.h"
#include "tf/kernel/own_ops.h"

namespace tfdml {

inline constexpr DType kFloat8E5m2{24}, kFloat8E4m3{25};
inline bool is_float8(DType dtype) { return dtype == kFloat8E5m2 || dtype == kFloat8E4m3; }

// A cast to float8 and back.
inline constexpr const char* kRoundToFloat8 = "_DmlRoundToFloat8";

inline void define_float8_op() {
  define_op({kRoundToFloat8, {"x: T"}, {"y: T"}, {"T: type", "format: type"}});
}

}  // namespace tfdml
