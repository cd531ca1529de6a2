// complex64 as pairs of float32, so that linear work on it needs no shaders of its own.
#pragma once

#include "primitives/products/gemm.h"

namespace tfdml {

// With a last axis for the real and the imaginary part.
View as_pairs(const View& complex);
inline View real_part(const View& complex) { return as_pairs(complex).select(complex.rank(), 0); }
inline View imaginary_part(const View& complex) {
  return as_pairs(complex).select(complex.rank(), 1);
}
// With the parts side by side along the last axis, which must run along memory.
View interleaved(const View& complex);

// One real product, of twice the depth and twice the columns.
void complex_gemm(Device& device, const Gemm& problem);

}  // namespace tfdml
