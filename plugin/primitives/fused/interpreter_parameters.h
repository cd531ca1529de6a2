// The machine of primitives/fused/interpreter.h.
#pragma once

#include "primitives/elementwise/walk_parameters.h"
#include "primitives/reductions/team_parameters.h"

namespace tfdml {

static const uint32_t kRegisters = 6;
static const uint32_t kTotals = 4;
static const uint32_t kInputSlots = 10;
static const uint32_t kOutputSlots = 6;
static const uint32_t kLongestProgram = 128;
static const uint32_t kMostItemsSideBySide = 4;
static const uint32_t kInterpreterGroupSize = 256;

// What an instruction reads: a register, a total, its constant, the accumulator, or a tensor.
static const uint32_t kFirstTotal = kRegisters;
static const uint32_t kConstantSource = kFirstTotal + kTotals;
static const uint32_t kAccumulatorSource = kConstantSource + 1;
static const uint32_t kFirstInputSource = kAccumulatorSource + 1;
static const uint32_t kNowhere = 255;

enum class Format : uint32_t { kFloat32, kFloat16, kBfloat16, kBool };
// How a total takes in values. A word holds one a byte.
enum class Fold : uint32_t { kUnused, kSum, kMax, kMin };

// Where each byte lies in an instruction's flags.
static const uint32_t kKeepShift = 0, kStoreShift = 8, kSwapShift = 16, kRoundingShift = 24;

struct EncodedInstruction {
  uint32_t operation, source;
  float constant;
  uint32_t flags;
};

// Operand i is the tensor of binding i.
struct StridedOperand {
  int4 strides[kMaxWalkRank / 4];  // Innermost first.
  Format format;
  uint size;
  int step, unused;  // From one of a thread's items to the next.
};

struct InterpreterParameters {
  Spread spread;
  uint length;
  Divisor sizes[kMaxWalkRank];
  StridedOperand operands[kMaxTensors];
  EncodedInstruction program[kLongestProgram];
};

// The program runs on each element of a line up to `middle`, and from there once for the line. A
// line in several chunks has no such end: each chunk's totals go to the last binding instead.
struct LineInterpreterParameters {
  Teams teams;
  uint middle, length, rank, lanes;
  uint32_t folds;
  uint quads_lie_along, leaves_partial_totals, unused;
  Divisor sizes[kMaxWalkRank];
  StridedOperand operands[kMaxTensors];
  EncodedInstruction program[kLongestProgram];
};

// The first bindings of a batch are only read, so that batches which share them need no barrier.
static const uint32_t kReadOnlyBatchSlots = 4;
static const uint32_t kMostSegments = 24;
static const uint32_t kMostFlatOperands = 76;

struct FlatOperand {
  uint binding, offset;  // In bytes.
  uint stride;           // Zero or one.
  Format format;
};

// One pass of a batch. Its program runs from `begin` on each element, and from `middle` once for
// each of its groups, as on the element of that number.
struct Segment {
  uint end_group, elements, lanes, steps;
  uint begin, middle, end;
  uint32_t folds;
};

struct BatchInterpreterParameters {
  Segment segments[kMostSegments];
  FlatOperand operands[kMostFlatOperands];
  EncodedInstruction program[kLongestProgram];
};

}  // namespace tfdml
