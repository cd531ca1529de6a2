// Transposes, and bands of diagonals.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kTransposeEdge = 32;
static const uint32_t kMostTransposeBatchAxes = 4;

// The source's memory runs along the columns, and the target's along the rows.
struct TransposeParameters {
  Divisor column_tiles, row_tiles;
  Divisor batch[kMostTransposeBatchAxes];  // Innermost first.
  int4 source_batch_strides, target_batch_strides;
  uint rows, columns;
  int source_row_stride, target_column_stride;
};

enum class BandMode : uint32_t { kKeep, kPack, kUnpack, kReplace };

struct BandParameters {
  Divisor parts, width, height;  // Of the output.
  uint4 padding;
  BandMode mode;
  uint threads;
  int rows, columns, lowest, highest, length;
  uint upper_at_right, lower_at_right;
};

}  // namespace tfdml
