// Some drivers advertise matrix units that they do not have, so each tile is tried before its use.
#pragma once

#include <string>

#include "primitives/products/gemm_plan.h"

namespace tfdml {

// For one on the matrix units or on float16 dot products. If it fails, those are taken out of the
// device's features, with a warning. Under TF_DIRECTML_MATRIX_UNITS=1 the units have no trial.
bool trust_tile(Device& device, const GemmTile& tile, DType dtype);
// Whether they have proved right in that dtype, and no slower than the plain shader.
bool trust_matrix_units(Device& device, DType dtype);

struct MatrixUnitReport {
  std::vector<DType> dtypes;  // For which they are in use.
  std::string state;          // In words.
};

// Tries a tile for each dtype, unless that has been done.
MatrixUnitReport report_matrix_units(Device& device);

}  // namespace tfdml
