// Elementwise work and reductions, in kernels that are generated for them.
#pragma once

#include "primitives/generated/routine.h"
#include "runtime/device.h"

namespace tfdml {

// What the routines of one sweep may have between them.
inline constexpr size_t kMostSweepTensors = kMaxTensors - 1;  // One may take partial totals.
inline constexpr size_t kMostTotals = 4;

// If the body folds values into totals, the epilogue has its rank, with a size of 1 along the
// reduced axes, and reads them.
struct Sweep {
  Routine body, epilogue = {};
  // The tensors whose memory the body's outputs may have been given.
  std::vector<int> overwrites = {};
};

inline bool reduces(const Sweep& each) { return !each.epilogue.program.empty(); }

// Calls `action` with each operand, whether it is written, and whether it is the epilogue's.
template <class AnySweep>
void for_each_operand(AnySweep& each, auto action) {
  for (auto* routine : {&each.body, &each.epilogue}) {
    for (auto& input : routine->inputs) action(input, false, routine == &each.epilogue);
    for (auto& output : routine->outputs) action(output, true, routine == &each.epilogue);
  }
}

// As if in order. Sweeps that are independent of each other may share a dispatch, and so may those
// that go over the same lines. All of that follows from the operands' tensors, and never from where
// two of those happen to lie.
void sweep(Device& device, std::vector<Sweep> sweeps, Fault fault = kNoFault);

// The sweep that folds `partials`, which are [chunks, ...] for each of the body's totals, and then
// runs the epilogue.
Sweep finishing_sweep(const Routine& body, Routine epilogue, const std::vector<Operand>& partials);

}  // namespace tfdml
