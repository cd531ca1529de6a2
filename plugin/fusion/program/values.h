// A fused op's program as a graph of values, once the shapes of its inputs are known.
#pragma once

#include <vector>

#include "fusion/program/program.h"

namespace tfdml::fusion {

struct Signature {
  std::vector<Dims> shapes;     // Of the variables, then the tensors.
  std::vector<Dims> sizes;      // The values of the last inputs.
  std::vector<int> identities;  // For each variable, which it is: two handles may name one.
  std::vector<int> checked;     // The steps that must report a divisor of zero.
  Dims product;                 // The shape of its result, if there is one.
};

// Reads and updates are plain values, so that only their data orders them.
struct Value {
  enum class Kind {
    kInput,     // The first values are the op's variables and tensors.
    kConstant,  // A scalar.
    kCount,     // One that follows from the shapes.
    kProduct,   // Its sums, as they are written. Only one value takes them.
    kComputed,  // By a formula, or by rounding, from operands that are broadcast to its shape.
    kTotal,     // Never stored. Its only user, `finished`, scales and rounds it.
    kView,      // The memory of its operand, in another shape.
    kPack,      // The memory in which its scalar operands lie side by side.
  };

  Kind kind = Kind::kInput;
  DType dtype = DType::kFloat32;
  Dims shape;  // With no leading ones.
  std::vector<int> operands;
  const Formula* formula = nullptr;
  bool is_checked = false;
  Fold fold = Fold::kSum;
  int finished = -1;
  double constant = 0;
  // Where a computed value belongs: at most one of these is set.
  int variable = -1, output = -1, pack = -1, place_in_pack = 0;

  bool is_computed() const { return kind == Kind::kComputed; }
  bool is_constant() const { return kind == Kind::kConstant || kind == Kind::kCount; }
};

struct Values {
  std::vector<Value> all;  // Operands first.
  std::vector<Dims> output_shapes;
};

// Declines shapes that do not fit together.
Values lower(const Program& program, const Signature& signature);

}  // namespace tfdml::fusion
