// Turns a fused op's program into dispatches, once the shapes of its inputs are known.
#pragma once

#include <vector>

#include "fusion/program.h"
#include "primitives/interpreter.h"

namespace tfdml::fusion {

// Of the op's inputs, the variables first.
struct Signature {
  std::vector<Dims> shapes;
  std::vector<int> identities;  // For each variable, which it is: two handles may name one.

  bool operator==(const Signature&) const = default;
};

struct Value {
  DType dtype = DType::kFloat32;
  Dims shape;
  const Step* step = nullptr;  // Null for an input of the op.
  std::vector<int> operands;
  // Where it lies: in an input (a variable, if it is computed), an output, or else a temporary.
  int input = -1, output = -1;
  std::vector<int> reusable;  // For an output: the inputs like it that are not read after it.
};

struct Schedule {
  struct Pass {
    std::vector<Instruction> program;
    std::vector<int> inputs, outputs;  // Values.
  };
  struct Copy {
    int value, target;
  };

  Signature signature;
  std::vector<Value> values;
  std::vector<Copy> early_outputs;  // Inputs that are outputs too, copied before the passes.
  std::vector<Pass> passes;
  std::vector<Copy> late_outputs, late_variables;  // What no pass could store in its place.
};

// Throws if the shapes do not fit together. The schedule refers to the program.
Schedule make_schedule(const Program& program, Signature signature);

}  // namespace tfdml::fusion
