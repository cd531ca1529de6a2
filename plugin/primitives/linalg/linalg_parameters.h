// The narrow blocks that factorisations and triangular solves are cut into.
#pragma once

#include "primitives/reductions/team_parameters.h"

namespace tfdml {

static const uint32_t kLinalgBlock = 32;  // The most columns that one has.
static const uint32_t kLinalgGroupSize = 64;
static const uint32_t kMostMatrixBatchAxes = 4;

struct MatrixStrides {
  int4 batch;  // Innermost first.
  int row, column, unused, also_unused;
};

struct SubstituteParameters {
  Divisor batch[kMostMatrixBatchAxes];
  Divisor columns;
  MatrixStrides factor, sides;
  uint threads, size, unit_diagonal;
};

// The block of `width` rows and columns from (first, first) on, in dense matrices of `size`.
struct CholeskyParameters {
  uint matrices, size, first, width;
  uint team_log2;
};

// The `width` columns from `first` on, from the diagonal down, in column-major matrices of `size`.
struct PanelParameters {
  Teams teams;
  uint size, first, width;
  uint needs_inverse;  // Whether a matrix that has none is a fault.
};

struct SwapRowsParameters {
  Divisor columns;  // Those outside the panel.
  uint threads, size, first, width;
};

}  // namespace tfdml
