#include "primitives/fused/interpreter.h"

#include <algorithm>
#include <utility>

#include "primitives/fused/interpreter_launch.h"
#include "runtime/commands/hazards.h"

namespace tfdml {
namespace interpreter {

Format format_of(DType dtype) {
  if (dtype == DType::kFloat16) return Format::kFloat16;
  if (dtype == DType::kBfloat16) return Format::kBfloat16;
  require(dtype == DType::kFloat32 || dtype == DType::kBool);
  return dtype == DType::kBool ? Format::kBool : Format::kFloat32;
}

uint32_t encode(std::span<const Fold> folds) {
  uint32_t word = 0;
  for (size_t k = 0; k < folds.size(); ++k) word |= static_cast<uint32_t>(folds[k]) << 8 * k;
  return word;
}

EncodedInstruction encode(const Instruction& each, size_t first_input, size_t first_output) {
  Format rounding = size_of(each.dtype) == 2 ? format_of(each.dtype) : Format::kFloat32;
  auto source =
      static_cast<uint32_t>(each.source + (each.source >= kFirstInputSource) * first_input);
  auto store = static_cast<uint32_t>(each.store + (each.store != kNowhere) * first_output);
  return {each.operation, source, each.constant,
          uint32_t{each.keep} << kKeepShift | store << kStoreShift |
              uint32_t{each.swap} << kSwapShift |
              static_cast<uint32_t>(rounding) << kRoundingShift};
}

InterpreterPass finishing_pass(InterpreterPass pass, const View& partials, int axis) {
  Dims shape = pass.epilogue.shape;
  if (axis >= 0) shape[axis] = partials.shape[1] / product(shape);
  pass.body = {shape};
  for (uint32_t k = 0; k < pass.folds.size(); ++k) {
    pass.body.inputs.push_back(partials.select(0, k).reshape(shape));
    pass.body.program.push_back(
        {.source = kFirstInputSource + k, .keep = static_cast<uint8_t>(kFirstTotal + k)});
  }
  return pass;
}

}  // namespace interpreter

namespace {

// A chunk's totals take a second dispatch, so the passes that finish them are a wave of their own.
void launch_wave(Device& device, std::vector<InterpreterPass> wave, Region arena) {
  std::deque<Scratch> storage;
  std::vector<Region> arenas{arena};
  while (!wave.empty()) {
    bool batches = std::ranges::count_if(wave, interpreter::is_flat) > 1;
    std::vector<InterpreterPass> flat, next;
    for (InterpreterPass& pass : wave) {
      // A total is summed in the same order whichever passes happen to be beside it.
      if ((batches || !pass.folds.empty()) && interpreter::is_flat(pass)) {
        flat.push_back(std::move(pass));
      } else if (pass.folds.empty()) {
        interpreter::launch_elements(device, std::move(pass.body));
      } else if (auto rest = interpreter::launch_lines(device, std::move(pass), storage)) {
        next.push_back(std::move(*rest));
      }
    }
    wave = interpreter::launch_batches(device, std::move(flat), arenas, storage);
    std::ranges::move(next, std::back_inserter(wave));
  }
}

}  // namespace

int find_formula(std::string_view name) {
  auto formulas = fusible_formulas();
  auto found = std::ranges::find(formulas, name, &FusibleFormula::name);
  return found == formulas.end() ? -1 : static_cast<int>(found - formulas.begin());
}

void interpret(Device& device, std::vector<InterpreterPass> passes, Region arena) {
  Hazards hazards;
  std::vector<InterpreterPass> wave;
  for (InterpreterPass& pass : passes) {
    if (product(pass.body.shape) == 0) continue;
    std::vector<Access> accesses;
    for (const Routine* routine : {&pass.body, &pass.epilogue}) {
      for (const View& view : routine->inputs) accesses.push_back({view.region(), false});
      for (const View& view : routine->outputs) accesses.push_back({view.region(), true});
    }
    if (passes.size() > 1 && hazards.needs_barrier(accesses)) {
      launch_wave(device, std::exchange(wave, {}), arena);
    }
    wave.push_back(std::move(pass));
  }
  launch_wave(device, std::move(wave), arena);
}

void interpret(Device& device, std::span<const Instruction> program, std::vector<View> inputs,
               std::span<const View> outputs) {
  if (outputs[0].empty()) return;
  interpreter::launch_elements(device, {outputs[0].shape,
                                        {program.begin(), program.end()},
                                        std::move(inputs),
                                        {outputs.begin(), outputs.end()}});
}

}  // namespace tfdml
