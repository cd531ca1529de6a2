// Runs many elementwise ops in one dispatch, with no compiler at run time.
//
// The machine has an accumulator and a few registers, all float32; a bool is 0 or 1. Each
// instruction combines the accumulator with one source, and may keep or store the result.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct Instruction {
  static constexpr uint32_t kRegisters = 6, kInputs = 10, kOutputs = 6, kLongestProgram = 128;
  // kSelect gives the held value where the accumulator is true, and the source elsewhere. The
  // formulas of tools/op_table/fusible.py follow, in its order.
  enum Operation : uint32_t { kLoad, kHold, kSelect, kFirstFormula };
  // The registers come first.
  enum Source : uint32_t { kFirstInput = kRegisters, kConstant = 16, kAccumulator };
  static constexpr uint8_t kNowhere = 255;

  uint32_t operation = kLoad;
  uint32_t source = kAccumulator;
  float constant = 0;
  uint8_t keep = kNowhere;   // A register.
  uint8_t store = kNowhere;  // An output.
  bool swap = false;         // The source is the formula's first argument.
  bool halve = false;        // Rounds to float16.
};

// The views are float32, float16 or bool. The outputs have one shape, which the inputs are
// broadcast to. An output may be the very view that an input is, if that is not read after it is
// stored.
void interpret(Device& device, std::span<const Instruction> program, std::vector<View> inputs,
               std::span<const View> outputs);

}  // namespace tfdml
