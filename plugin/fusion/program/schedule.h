// Turns a fused op's program into sweeps, once the shapes are known.
#pragma once

#include <vector>

#include "fusion/program/values.h"
#include "primitives/generated/sweep.h"

namespace tfdml::fusion {

struct Schedule {
  // Its operands have no views, and their `tensor` is a value.
  using Pass = Sweep;

  std::vector<Value> values;
  std::vector<Dims> output_shapes;
  std::vector<Pass> passes;
  int writer = -1;  // The pass that takes the product's sums.
  // For each output, the inputs whose place it may take.
  std::vector<std::vector<int>> reusable;
  // Values that are copied to their variables at the end, as the old ones are read after them.
  std::vector<std::pair<int, int>> late_variables;
};

// Declines shapes that do not fit together, or that are beyond the shaders.
Schedule make_schedule(const Program& program, const Signature& signature);

}  // namespace tfdml::fusion
