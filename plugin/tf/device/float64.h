// Where float64 belongs.
#pragma once

#include "primitives/dtype.h"

namespace tfdml {

inline bool is_made_of_float64(DType dtype) {
  return dtype == DType::kFloat64 || dtype == DType::kComplex128;
}

// Whether GPU:0, where TensorFlow puts whatever it is free to place, cannot compute on it. Our
// kernels for it then rank below the CPU's, which settles it for eager ops and sessions. A
// function prefers its own device whatever the rank, so rewrites/float64.cc moves its ops.
bool float64_belongs_on_cpu();

}  // namespace tfdml
