// Decides which values of a fused op are computed in one sweep over memory.
#pragma once

#include <vector>

#include "fusion/program/values.h"

namespace tfdml::fusion {

// Each list has operands first. The body's values have one shape, but for the totals among them.
// The epilogue's have the shape of those totals, and leave out their `finished` values.
struct Stage {
  Dims shape;
  std::vector<int> body, epilogue;
};

struct Stages {
  std::vector<Stage> all;     // In the order that they run.
  std::vector<bool> is_kept;  // For each value, whether it is stored even if no stage reads it.
};

// A value that is cheaper to compute again than to read back is added to `values` a second time.
Stages plan_stages(std::vector<Value>& values);

}  // namespace tfdml::fusion
