// The machine of primitives/interpreter.h.
#pragma once

#include "parameters/walk.h"

namespace tfdml {

static const uint32_t kRegisters = 6;
static const uint32_t kInputSlots = 10;
static const uint32_t kOutputSlots = 6;
static const uint32_t kLongestProgram = 128;
static const uint32_t kMostItemsSideBySide = 4;

// What an instruction reads: a register, an input, or one of the last two.
static const uint32_t kFirstInputSource = kRegisters;
static const uint32_t kConstantSource = kFirstInputSource + kInputSlots;
static const uint32_t kAccumulatorSource = kConstantSource + 1;

enum class Format : uint32_t { kFloat32, kFloat16, kBfloat16, kBool };

// Where each byte lies in an instruction's flags.
static const uint32_t kKeepShift = 0, kStoreShift = 8, kSwapShift = 16, kRoundingShift = 24;

struct EncodedInstruction {
  uint32_t operation, source;
  float constant;
  uint32_t flags;
};

struct InterpreterOperand {
  int4 strides[kMaxWalkRank / 4];  // Innermost first.
  Format format;
  uint size;
  int step, unused;
};

struct InterpreterParameters {
  Spread spread;
  uint length;
  Divisor sizes[kMaxWalkRank];
  InterpreterOperand operands[kMaxTensors];
  EncodedInstruction program[kLongestProgram];
};

}  // namespace tfdml
