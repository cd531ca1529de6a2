#include "primitives/interpreter.h"

#include <algorithm>

#include "primitives/walk.h"

namespace tfdml {
namespace {

static_assert(sizeof(InterpreterParameters) <= hal::kMaxParameterBytes);

Format format_of(DType dtype) {
  if (dtype == DType::kFloat16) return Format::kFloat16;
  if (dtype == DType::kBfloat16) return Format::kBfloat16;
  require(dtype == DType::kFloat32 || dtype == DType::kBool);
  return dtype == DType::kBool ? Format::kBool : Format::kFloat32;
}

EncodedInstruction encode(const Instruction& each) {
  Format rounding = size_of(each.dtype) == 2 ? format_of(each.dtype) : Format::kFloat32;
  return {each.operation, each.source, each.constant,
          uint32_t{each.keep} << kKeepShift | uint32_t{each.store} << kStoreShift |
              uint32_t{each.swap} << kSwapShift |
              static_cast<uint32_t>(rounding) << kRoundingShift};
}

}  // namespace

int find_formula(std::string_view name) {
  auto formulas = fusible_formulas();
  auto found = std::ranges::find(formulas, name, &FusibleFormula::name);
  return found == formulas.end() ? -1 : static_cast<int>(found - formulas.begin());
}

void interpret(Device& device, std::span<const Instruction> program, std::vector<View> inputs,
               std::span<const View> outputs) {
  static const hal::Shader& single = shader({"interpreter.1"});
  static const hal::Shader& side_by_side =
      shader({"interpreter", std::to_string(kMostItemsSideBySide)});
  size_t input_count = inputs.size();
  require(input_count <= kInputSlots && outputs.size() <= kOutputSlots &&
          program.size() <= kLongestProgram);
  if (outputs[0].empty()) return;
  std::vector<View>& views = inputs;
  for (View& view : views) {
    if (view.shape != outputs[0].shape) view = view.broadcast_to(outputs[0].shape);
  }
  views.insert(views.end(), outputs.begin(), outputs.end());
  collapse(views);

  Walk walk = plan_walk(device, views, input_count, kMostItemsSideBySide);
  const Spread& spread = walk.spread;
  InterpreterParameters parameters{spread, std::ssize(program)};
  for (uint32_t axis = 0; axis < kMaxWalkRank; ++axis) {
    parameters.sizes[axis] = axis < spread.rank ? walk.sizes[axis] : Divisor(1);
  }
  std::ranges::transform(program, parameters.program, encode);
  // A slot that the program does not use is given the first output.
  std::vector<Binding> bindings(kMaxTensors, writes(views[input_count]));
  for (size_t i = 0; i < views.size(); ++i) {
    size_t slot = i < input_count ? i : kInputSlots + i - input_count;
    bindings[slot] = i < input_count ? reads(views[i]) : writes(views[i]);
    InterpreterOperand& operand = parameters.operands[slot];
    operand.format = format_of(views[i].dtype);
    operand.size = size_of(views[i].dtype);
    operand.step = walk.steps[i / 4][i % 4];
    for (uint32_t axis = 0; axis < spread.rank; ++axis) {
      operand.strides[axis / 4][axis % 4] = walk.strides[axis][i / 4][i % 4];
    }
  }
  const hal::Shader& interpreter = spread.items > 1 ? side_by_side : single;
  size_t unused = (kLongestProgram - program.size()) * sizeof(EncodedInstruction);
  device.dispatch({interpreter, bindings,
                   std::as_bytes(std::span(&parameters, 1)).first(sizeof parameters - unused),
                   ceil_div(spread.threads, interpreter.group_size),
                   work_of(spread, views.size() + program.size())});
}

}  // namespace tfdml
