#include "fusion/program/program_bounds.h"

#include <algorithm>

#include "tf/kernel/bounds.h"

namespace tfdml::fusion {

ProgramBounds::ProgramBounds(Context& context, const Program& program)
    : context_(context), program_(program) {
  auto may_be_an_index = [&](int output) {
    const Step& step = program.steps[output];
    // Labels pass through floats on their way to a loss.
    return is_integer(step.dtype) ||
           (step.role == Role::kCast && is_integer(program.steps[step.operands[0]].dtype));
  };
  if (std::ranges::none_of(program.outputs, may_be_an_index) &&
      std::ranges::none_of(program.steps, &Step::divides_integers)) {
    return;
  }
  for (const Step& step : program.steps) {
    if (step.role == Role::kNone) {
      bounds_.push_back(step.index < 0
                            ? bounds_of(step.constant)
                            : bounds_of(context, context.given(program.variables + step.index)));
      continue;
    }
    std::vector<Bounds> operands;
    for (int operand : step.operands) operands.push_back(bounds_[operand]);
    bool is_view = Part{step.role}.is_view() && step.role < Role::kZerosLike;
    DType given = operands.empty() ? step.dtype : program.steps[step.operands.back()].dtype;
    bounds_.push_back(is_view
                          ? operands[0]
                          : bounds_after(traits_of(step.op).bounds, given, step.dtype, operands));
  }
}

std::vector<int> ProgramBounds::unsafe_divisions() const {
  std::vector<int> found;
  for (int index = 0; index < std::ssize(bounds_); ++index) {
    const Step& step = program_.steps[index];
    if (step.divides_integers() && bounds_[step.operands[1]].holds(0)) found.push_back(index);
  }
  return found;
}

void ProgramBounds::note_for_outputs() const {
  for (int port = 0; !bounds_.empty() && port < std::ssize(program_.outputs); ++port) {
    context_.note_bounds_of_result(port, bounds_[program_.outputs[port]]);
  }
}

}  // namespace tfdml::fusion
