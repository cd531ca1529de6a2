// Work along the middle axis of [outer, length, inner]: reductions, softmax and scans.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kTeamGroupSize = 256;

// Each line along that axis is cut into chunks. A chunk has a team of threads in one group, whose
// members take up to `steps` elements each. The teams of `width` neighbouring lines are
// interleaved, so that their reads coalesce. Both sizes are powers of two.
struct Teams {
  Divisor column_blocks;  // Of `width` lines each.
  Divisor chunks;
  uint outer, length, inner, steps;
  uint width_log2, size_log2, unused, also_unused;
};

enum class Norm : uint32_t { kNone, kSumOfSquares, kEuclidean };

// One pass: [outer, length, inner] becomes [outer, chunks, inner].
struct ReduceParameters {
  Teams teams;
  uint first, last;
  Norm norm;
  uint divisor;
  uint joins_lanes;  // A quad lies along the reduced axis, not across it.
};

struct ArgReduceParameters {
  Teams teams;
  uint first;
  uint full_length;  // Of the first pass.
};

struct SoftmaxParameters {
  Teams teams;
  uint logarithmic;
};

enum class Scanner : uint32_t { kSum, kProduct, kLogSumExp };

struct ScanParameters {
  Teams teams;
  Scanner scanner;
  uint exclusive, reverse;
  // Writes each chunk's total to `carries`. Otherwise that has their running totals.
  uint totals_only;
};

struct RunningProductParameters {
  Divisor inner;
  uint lines, length, begin, end;
  uint exclusive, reverse;
};

struct ChannelSumsParameters {
  Divisor columns, after;
  uint threads, rows, chunk_rows, weighted;
};

}  // namespace tfdml
