// The interpreter's three shaders, and what they have in common.
#pragma once

#include <deque>
#include <optional>

#include "primitives/fused/interpreter.h"
#include "primitives/scratch.h"

namespace tfdml::interpreter {

// Short chains keep a group brief, and rounding errors small.
inline constexpr int64_t kMostSteps = 64;

Format format_of(DType dtype);
uint32_t encode(std::span<const Fold> folds);
// Its inputs and outputs become the operands from these numbers on.
EncodedInstruction encode(const Instruction& each, size_t first_input, size_t first_output);

// What a pass in several chunks leaves to do: fold their totals, which lie along `axis` in
// `partials[k]`, and run the epilogue.
InterpreterPass finishing_pass(InterpreterPass pass, const View& partials, int axis);

// One pass with no totals.
void launch_elements(Device& device, Routine routine);
// One pass with totals. `storage` gets the partial totals of the pass that it may leave to do.
std::optional<InterpreterPass> launch_lines(Device& device, InterpreterPass pass,
                                            std::deque<Scratch>& storage);

// Whether its views are dense or hold one value, and its totals are of all elements.
bool is_flat(const InterpreterPass& pass);
// Flat passes that are independent of each other. Returns those that are left to do, as above.
std::vector<InterpreterPass> launch_batches(Device& device, std::vector<InterpreterPass> passes,
                                            std::vector<Region>& arenas,
                                            std::deque<Scratch>& storage);

}  // namespace tfdml::interpreter
