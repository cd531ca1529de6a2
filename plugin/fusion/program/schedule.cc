#include "fusion/program/schedule.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "fusion/program/assembler.h"

namespace tfdml::fusion {
namespace {

// The value in whose memory it lies.
int holder_of(const std::vector<Value>& values, int index) {
  return values[index].kind == Value::Kind::kView ? values[index].operands[0] : index;
}

// Walks back from the last value, so as to know which inputs are still to be read.
void place_results(Schedule& schedule, const Program& program) {
  std::vector<Value>& values = schedule.values;
  schedule.reusable.resize(schedule.output_shapes.size());
  std::vector<bool> is_read_later(values.size());
  // A product reads its operands while its results are written.
  for (int operand : program.product() ? program.product()->operands : std::vector<int>{}) {
    is_read_later[program.variables + program.steps[operand].index] = true;
  }
  auto note_reads = [&](const Routine& routine) {
    for (const Operand& input : routine.inputs)
      is_read_later[holder_of(values, input.tensor)] = true;
  };
  auto place = [&](const Routine& routine, bool reuses) {
    for (const Operand& output : routine.outputs) {
      Value& value = values[output.tensor];
      if (value.variable >= 0 && is_read_later[value.variable]) {
        schedule.late_variables.emplace_back(output.tensor, std::exchange(value.variable, -1));
      }
      // Taking an input of another pass would make this one wait for that.
      for (const Operand& input : routine.inputs) {
        int holder = holder_of(values, input.tensor);
        if (reuses && value.output >= 0 && holder >= program.variables &&
            values[holder].kind == Value::Kind::kInput && !is_read_later[holder] &&
            values[input.tensor].dtype == value.dtype &&
            values[input.tensor].shape == value.shape) {
          schedule.reusable[value.output].push_back(holder);
        }
      }
    }
  };
  for (Schedule::Pass& pass : schedule.passes | std::views::reverse) {
    // One line's epilogue may run while another's body still does.
    note_reads(pass.epilogue);
    place(pass.body, true);
    note_reads(pass.body);
    place(pass.epilogue, false);
  }
}

}  // namespace

Schedule make_schedule(const Program& program, const Signature& signature) {
  Values values = lower(program, signature);
  Stages stages = plan_stages(values.all);
  Schedule schedule{std::move(values.all), std::move(values.output_shapes)};
  schedule.passes = assemble(schedule.values, stages);
  for (const Schedule::Pass& pass : schedule.passes) {
    const Routine& body = pass.body;
    require(product(body.shape) <= INT32_MAX);
    if (std::ranges::count(body.program, Instruction::Kind::kProduct, &Instruction::kind)) {
      schedule.writer = static_cast<int>(&pass - schedule.passes.data());
    }
  }
  require(schedule.writer >= 0 || !program.product());
  place_results(schedule, program);
  return schedule;
}

}  // namespace tfdml::fusion
