#include "primitives/interpreter.h"

#include <algorithm>

#include "primitives/walk.h"

namespace tfdml {
namespace {

constexpr int kMostTurns = 4;

// Mirrors shaders/interpreter.slang.
struct Parameters {
  struct Operand {
    int32_t strides[Walk::kMaxRank];
    uint32_t size;
    int32_t step, padding[2];
  };

  Spread spread;
  uint32_t rank, length, padding[2];
  Divisor sizes[Walk::kMaxRank];
  Operand operands[hal::kMaxBindings];
  Instruction program[Instruction::kLongestProgram];
};
static_assert(sizeof(Instruction) == 16 && sizeof(Parameters) <= hal::kMaxParameterBytes);

}  // namespace

int find_formula(std::string_view name) {
  auto formulas = fusible_formulas();
  auto found = std::ranges::find(formulas, name, &FusibleFormula::name);
  return found == formulas.end() ? -1 : static_cast<int>(found - formulas.begin());
}

void interpret(Device& device, std::span<const Instruction> program, std::vector<View> inputs,
               std::span<const View> outputs) {
  static const hal::Shader& single = find_shader("interpreter.1");
  static const hal::Shader& side_by_side = shader({"interpreter", std::to_string(kMostTurns)});
  size_t input_count = inputs.size();
  require(input_count <= Instruction::kInputs && outputs.size() <= Instruction::kOutputs &&
          program.size() <= Instruction::kLongestProgram);
  if (outputs[0].empty()) return;
  std::vector<View>& views = inputs;
  for (View& view : views) {
    if (view.shape != outputs[0].shape) view = view.broadcast_to(outputs[0].shape);
  }
  views.insert(views.end(), outputs.begin(), outputs.end());
  collapse(views);

  Walk walk(device, views, input_count, kMostTurns);
  Parameters parameters{walk.spread, walk.rank, static_cast<uint32_t>(program.size())};
  for (uint32_t axis = 0; axis < Walk::kMaxRank; ++axis) {
    parameters.sizes[axis] = axis < walk.rank ? walk.sizes[axis] : Divisor(1);
  }
  std::ranges::copy(program, parameters.program);
  // A slot that the program does not use is given the first output.
  std::vector<Binding> bindings(hal::kMaxBindings, writes(views[input_count]));
  for (size_t i = 0; i < views.size(); ++i) {
    size_t slot = i < input_count ? i : Instruction::kInputs + i - input_count;
    bindings[slot] = i < input_count ? reads(views[i]) : writes(views[i]);
    parameters.operands[slot].size = static_cast<uint32_t>(size_of(views[i].dtype));
    parameters.operands[slot].step = walk.steps[i];
    for (uint32_t axis = 0; axis < walk.rank; ++axis) {
      parameters.operands[slot].strides[axis] = walk.strides[axis][i];
    }
  }
  size_t unused = (Instruction::kLongestProgram - program.size()) * sizeof(Instruction);
  device.dispatch({walk.spread.turns > 1 ? side_by_side : single, bindings,
                   std::as_bytes(std::span(&parameters, 1)).first(sizeof parameters - unused),
                   walk.groups(), walk.work(views.size() + program.size())});
}

}  // namespace tfdml
