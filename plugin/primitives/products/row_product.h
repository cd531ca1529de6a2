// One row times a matrix, as in decoding. It would leave a GEMM's tile nearly empty, and is bound
// by the memory's rate, so it is a generated reduction.
#pragma once

#include "primitives/products/gemm.h"

namespace tfdml {

// Of a product that has one axis each for its batch, its rows and its depth, if it is that.
bool is_row_product(const Device& device, const Gemm& problem);
void row_product(Device& device, const Gemm& problem, const Epilogue* epilogue);

}  // namespace tfdml
