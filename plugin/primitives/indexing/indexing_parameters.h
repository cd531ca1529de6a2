// Gathering, scattering, sorting and searching.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kMostIndexDepth = 8;

enum class IndexOrder : uint32_t { kAny, kNotFalling, kRising };

struct LocateParameters {
  int4 sizes[kMostIndexDepth / 4];
  uint count, depth;
  int stride;
  uint drops_negative;
  IndexOrder order;
};

struct GatherParameters {
  Divisor width, count, outer;
  uint threads, limit;
  uint
      first_row;  // Of the table, where the source is a later part of it. Other rows are then left.
};

// kAssign keeps the last update and takes any plain dtype. kDivide takes floats.
enum class Combiner : uint32_t { kAssign, kAdd, kSubtract, kMultiply, kDivide, kMax, kMin };
// Divides a row by the number of its updates, or by the root of that.
enum class Average : uint32_t { kNone, kMean, kRootOfCount };

// A block of one level holds 2 to this power blocks of the level below.
static const uint32_t kScatterBlockBits = 6;

struct ScatterParameters {
  Divisor width;
  uint threads, count;
  uint level;   // Of the blocks that this pass reduces; 0 for the pass that writes the target.
  uint levels;  // How many are ready.
  int row_stride, column_stride;
  Combiner combiner;
  uint reordered, indirect, weighted, replaces;
  Average average;
};

struct ScatterAssignParameters {
  Divisor width;
  uint threads, count, reordered;
};

struct SparseStepParameters {
  Divisor width;
  uint threads, count, block;
  uint resume_at;  // The start of the block that a later pass works on; 0 for the first pass.
  int option;
};

struct SortParameters {
  Divisor length, run, fan;
  uint threads;
  uint merged_run;  // Keys beyond this in a merged run are dropped.
  uint merged_length, first;
};

struct SearchParameters {
  Divisor count;
  uint threads, length, after_equals;
};

}  // namespace tfdml
