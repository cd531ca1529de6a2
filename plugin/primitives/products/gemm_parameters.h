// A product whose rows, depth and batch are each up to four strided axes.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kMostGemmAxes = 4;
// The depth is cut at multiples of this, which every tile's own step divides.
static const uint32_t kGemmDepthUnit = 32;

static const uint32_t kMostColumnTotals = 4;
static const uint32_t kMostWriterWords = 256;

struct GemmSpace {
  Divisor sizes[kMostGemmAxes - 1];  // Of all but the outermost axis, innermost first.
};

struct GemmOperand {
  int4 outer;  // Strides of the rows of A or C; x is that of the columns of B.
  int4 inner;  // Strides of the depth of A or B; x is that of the columns of C.
  int4 batch;
};

// The bits of a product's traits, which a generated kernel has as constants. The first two are A's,
// and the next two B's: whether memory runs along the depth, and can be read in quads that way.
static const uint32_t kAlongDepth = 1, kReadsQuads = 2, kTraitsOfB = 2;
static const uint32_t kWritesQuads = 16, kOnlyStores = 32, kOneTotal = 64;

struct GemmParameters {
  GemmSpace row_space, depth_space, batch_space;
  GemmOperand a, b, c;
  Divisor column_tiles, row_tiles, splits;
  uint rows, columns, depth_begin, depth_end;
  uint split_depth;  // Split-K: each part of the depth has groups, and a copy of C, of its own.
  int split_stride;
  uint accumulate;    // Only into float32.
  int c_origin;       // The index that the writer gives the first element of C.
  uint total_stride;  // Between the partial sums of two totals.
  uint traits;
  uint4 words[kMostWriterWords / 4];  // A generated writer's own.
};

}  // namespace tfdml
