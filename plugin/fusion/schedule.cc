#include "fusion/schedule.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "fusion/assembler.h"

namespace tfdml::fusion {
namespace {

Dims combine(Step::Shapes rule, const Dims& a, const Dims& b) {
  try {
    if (rule == Step::Shapes::kSame) require(a == b);
    if (rule == Step::Shapes::kBias) require(a.size() >= 2 && b == Dims{a.back()});
    return broadcast_shapes(a, b);
  } catch (const Declined&) {
    throw Error(ErrorCode::kInvalidArgument, "Incompatible shapes: ", describe(a), " vs. ",
                describe(b));
  }
}

class Scheduler {
 public:
  Scheduler(const Program& program, Schedule& schedule)
      : schedule_(schedule), values_(schedule.values) {
    lower(program);
    order();
    place_results();
    schedule.passes = assemble(values_, order_, needed_);
  }

 private:
  // Reads and updates become plain values, so that only their data orders them.
  void lower(const Program& program) {
    const Signature& signature = schedule_.signature;
    for (const Dims& shape : signature.shapes) {
      values_.push_back({.shape = shape, .input = static_cast<int>(values_.size())});
    }
    for (int variable = 0; variable < program.variables; ++variable) states_.push_back(variable);
    std::vector<int> value_of;
    for (const Step& step : program.steps) {
      if (step.kind == Step::Kind::kInput) {
        value_of.push_back(program.variables + step.index);
        values_.at(value_of.back()).dtype = step.dtype;
        continue;
      }
      std::vector<int> operands;
      for (int operand : step.operands) operands.push_back(value_of.at(operand));
      if (step.kind == Step::Kind::kRead || step.kind == Step::Kind::kUpdate) {
        int& state = states_.at(signature.identities.at(step.index));
        values_[state].dtype = step.dtype;
        if (step.kind == Step::Kind::kUpdate) state = add(step, {state, operands.at(0)});
        value_of.push_back(state);
      } else {
        value_of.push_back(add(step, operands));
      }
    }
    for (int step : program.outputs) outputs_.push_back(value_of.at(step));
  }

  int add(const Step& step, const std::vector<int>& operands) {
    Dims shape = operands.empty() ? Dims{} : values_[operands[0]].shape;
    for (size_t i = 1; i < operands.size(); ++i) {
      shape = combine(step.shapes, shape, values_[operands[i]].shape);
    }
    values_.push_back({step.dtype, shape, &step, operands});
    return static_cast<int>(values_.size()) - 1;
  }

  // Depth first, so that few values wait at a time; then by shape, which only ever grows.
  void order() {
    needed_.resize(values_.size());
    std::vector<bool> seen(values_.size());
    auto visit = [&](auto& self, int value) -> void {
      if (seen[value] || values_[value].operands.empty()) return;
      seen[value] = true;
      for (int operand : values_[value].operands) self(self, operand);
      order_.push_back(value);
    };
    for (int value : outputs_) needed_[value] = true;
    for (int value : states_) needed_[value] = true;
    for (size_t value = values_.size(); value-- > 0;) {
      if (needed_[value]) visit(visit, static_cast<int>(value));
    }
    auto key = [&](int value) {
      const Dims& shape = values_[value].shape;
      return std::make_tuple(std::ranges::count_if(shape, [](int64_t size) { return size != 1; }),
                             shape.size(), std::cref(shape));
    };
    std::ranges::stable_sort(order_, {}, key);
  }

  bool is_read_after(int value, int last_reader) const {
    auto after = std::ranges::find(order_, last_reader) + 1;
    return std::any_of(after, order_.end(), [&](int other) {
      return std::ranges::count(values_[other].operands, value);
    });
  }

  std::vector<int> inputs_to_reuse(int value) const {
    std::vector<int> inputs;
    for (auto input = std::ssize(states_); input < std::ssize(schedule_.signature.shapes);
         ++input) {
      const Value& candidate = values_[input];
      if (candidate.dtype == values_[value].dtype && candidate.shape == values_[value].shape &&
          !is_read_after(candidate.input, value)) {
        inputs.push_back(candidate.input);
      }
    }
    return inputs;
  }

  void place_results() {
    for (int variable = 0; variable < std::ssize(states_); ++variable) {
      int value = states_[variable];
      if (value == variable) continue;
      if (is_read_after(variable, value)) {
        schedule_.late_variables.push_back({value, variable});
      } else {
        values_[value].input = variable;
      }
    }
    for (int output = 0; output < std::ssize(outputs_); ++output) {
      Value& value = values_[outputs_[output]];
      if (value.step && value.input < 0 && value.output < 0) {
        value.output = output;
        value.reusable = inputs_to_reuse(outputs_[output]);
      } else {
        auto& copies = value.step ? schedule_.late_outputs : schedule_.early_outputs;
        copies.push_back({outputs_[output], output});
      }
    }
  }

  Schedule& schedule_;
  std::vector<Value>& values_;
  std::vector<int> states_, outputs_, order_;
  std::vector<bool> needed_;
};

}  // namespace

Schedule make_schedule(const Program& program, Signature signature) {
  Schedule schedule{std::move(signature)};
  Scheduler(program, schedule);
  return schedule;
}

}  // namespace tfdml::fusion
