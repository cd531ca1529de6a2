// A product of int8 matrices, summed in int32.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kMostInt8BatchAxes = 4;

// The axis along which four elements are one aligned word, if there is one.
enum class WordAxis : uint32_t { kNone, kDepth, kLines };

// Its lines are the rows of the left operand, or the columns of the right.
struct Int8Operand {
  int4 batch_strides;
  int line_stride, depth_stride;
  uint lines;
  WordAxis word_axis;
};

struct Int8ProductParameters {
  Divisor column_tiles, row_tiles, splits;
  Divisor batch[kMostInt8BatchAxes];  // Innermost first.
  Int8Operand left, right;
  uint depth, split_depth;
  uint stores_quads;
};

}  // namespace tfdml
