// Chooses how a GEMM is cut up.
#pragma once

#include "primitives/gemm.h"

namespace tfdml {

// One of the tiles in tools/shaders/families/gemm.py.
struct GemmTile {
  const char* name;
  int64_t height, width, threads;
  double efficiency;  // A rough share of the device's peak, at sizes that fill it.
};

// The depth is covered by `slices` at a time, each with groups and partial sums of its own, in as
// many passes as it takes. A slice is short, so no group runs for long.
struct GemmPlan {
  GemmTile tile;
  int64_t slices;
  int64_t slice_depth;
  double time;  // An estimate, in no unit.
};

// Those worth trying, the likeliest first.
std::vector<GemmPlan> plan_gemm(const Device& device, const Gemm& problem);

}  // namespace tfdml
