#include "fusion/program/schedule.h"

#include <algorithm>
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
void place_results(Schedule& schedule, int variables) {
  std::vector<Value>& values = schedule.values;
  schedule.reusable.resize(schedule.output_shapes.size());
  std::vector<bool> is_read_later(values.size());
  auto place = [&](const Schedule::Routine& routine) {
    for (auto index = routine.computed.rbegin(); index != routine.computed.rend(); ++index) {
      Value& value = values[*index];
      if (value.variable >= 0 && is_read_later[value.variable]) {
        schedule.late_variables.emplace_back(*index, std::exchange(value.variable, -1));
      }
      // Taking an input of another pass would make this one wait for that.
      for (int input : routine.inputs) {
        int holder = holder_of(values, input);
        if (value.output >= 0 && holder >= variables &&
            values[holder].kind == Value::Kind::kInput && !is_read_later[holder] &&
            values[input].dtype == value.dtype && values[input].shape == value.shape) {
          schedule.reusable[value.output].push_back(holder);
        }
      }
      for (int operand : value.operands) is_read_later[holder_of(values, operand)] = true;
    }
  };
  for (auto pass = schedule.passes.rbegin(); pass != schedule.passes.rend(); ++pass) {
    // One line's epilogue may run while another's body still does.
    std::vector<int> marked;
    for (int input : pass->body.inputs) {
      int holder = holder_of(values, input);
      if (!is_read_later[holder]) marked.push_back(holder);
    }
    for (int holder : marked) is_read_later[holder] = true;
    place(pass->epilogue);
    for (int holder : marked) is_read_later[holder] = false;
    for (int input : pass->epilogue.inputs) is_read_later[holder_of(values, input)] = true;
    place(pass->body);
  }
}

}  // namespace

Schedule make_schedule(const Program& program, Signature signature) {
  Values values = lower(program, signature);
  Stages stages = plan_stages(values.all);
  Schedule schedule{std::move(signature), std::move(values.all), std::move(values.output_shapes)};
  schedule.passes = assemble(schedule.values, stages);
  for (const Schedule::Pass& pass : schedule.passes) {
    const Dims& shape = pass.body.shape;
    require(std::ssize(shape) - std::ranges::count(shape, 1) <= kMaxWalkRank &&
            product(shape) <= INT32_MAX);
  }
  place_results(schedule, program.variables);
  return schedule;
}

}  // namespace tfdml::fusion
