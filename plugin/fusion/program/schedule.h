// Turns a fused op's program into passes of the interpreter, once the shapes are known.
#pragma once

#include <vector>

#include "fusion/program/values.h"
#include "primitives/fused/interpreter.h"

namespace tfdml::fusion {

struct Schedule {
  // As the interpreter's, with values for views.
  struct Routine {
    Dims shape;
    std::vector<Instruction> program;
    std::vector<int> inputs, outputs;
    std::vector<int> computed;  // In order.
  };
  struct Pass {
    Routine body, epilogue;
    std::vector<Fold> folds;
  };

  Signature signature;
  std::vector<Value> values;
  std::vector<Dims> output_shapes;
  std::vector<Pass> passes;
  // For each output, the inputs whose place it may take.
  std::vector<std::vector<int>> reusable;
  // Values that are copied to their variables at the end, as the old ones are read after them.
  std::vector<std::pair<int, int>> late_variables;
};

// Declines shapes that do not fit together, or that are beyond the shaders.
Schedule make_schedule(const Program& program, Signature signature);

}  // namespace tfdml::fusion
