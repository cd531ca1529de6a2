// What a fused op does. It knows no shapes, so the graph pass needs none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "primitives/view.h"

namespace tfdml::fusion {

inline constexpr const char* kFusedOp = "_DmlFused";

struct Step {
  enum class Kind {
    kInput,     // Input `index`, counted after the variables.
    kConstant,  // A scalar.
    kRead,      // Variable `index`.
    kUpdate,    // Variable `index` becomes `operation` of itself and the operand.
    kCompute,
  };
  enum class Shapes { kBroadcast, kSame, kBias };

  Kind kind = Kind::kCompute;
  DType dtype = DType::kFloat32;
  std::vector<int> operands;  // Earlier steps.
  uint32_t operation = 0;     // The interpreter's.
  Shapes shapes = Shapes::kBroadcast;
  int index = 0;
  float constant = 0;
};

// A Tile or BroadcastTo that the op does to one of its inputs, by reading it more than once.
struct Repetition {
  int input = 0;  // Counted after the variables.
  bool is_tile = false;
};

struct Program {
  int variables = 0;
  std::vector<Repetition> repetitions;  // The op's last inputs hold their multiples or shapes.
  std::vector<Step> steps;
  std::vector<int> outputs;

  // For the op's attribute. It never leaves the process, so the format is free to change.
  std::string encode() const;
  static Program decode(std::string_view bytes);
};

// Makes TensorFlow know the op and its kernel. False if this version cannot.
bool register_fused_op();

}  // namespace tfdml::fusion
