#include "fusion/assembler.h"

#include <algorithm>
#include <array>
#include <set>

namespace tfdml::fusion {
namespace {

// A value takes up to three instructions.
constexpr int kMostValues = kLongestProgram / 3;
static_assert(kOutputSlots <= kRegisters);

// Positions are indices into the order.
class Assembler {
 public:
  Assembler(const std::vector<Value>& values, const std::vector<int>& order,
            const std::vector<bool>& needed)
      : values_(values),
        order_(order),
        needed_(needed),
        position_(values.size(), -1),
        last_use_(values.size(), -1) {
    for (int at = 0; at < std::ssize(order); ++at) {
      position_[order[at]] = at;
      for (int operand : values[order[at]].operands) last_use_[operand] = at;
    }
  }

  // A pass grows while it could end there. That bounds its registers too, since whatever waits in
  // one would then have to be stored.
  int end_of_pass(int begin) const {
    std::set<int> inputs;
    int end = begin;
    for (; end < std::min<int>(begin + kMostValues, static_cast<int>(order_.size())); ++end) {
      const Value& value = values_[order_[end]];
      for (int operand : value.operands) {
        if (position_[operand] < begin && !is_constant(operand)) inputs.insert(operand);
      }
      auto stores = std::count_if(order_.begin() + begin, order_.begin() + end + 1,
                                  [&](int each) { return outlives(each, end + 1); });
      if (value.shape != values_[order_[begin]].shape || inputs.size() > kInputSlots ||
          stores > kOutputSlots) {
        break;
      }
    }
    return end;
  }

  Schedule::Pass pass(int begin, int end) {
    pass_ = {};
    registers_.fill(-1);
    accumulator_ = -1;
    for (int at = begin; at < end; ++at) {
      int index = order_[at];
      Instruction& last = compute(values_[index]);
      last.dtype = values_[index].dtype;
      accumulator_ = index;
      if (outlives(index, end)) {
        last.store = static_cast<uint8_t>(pass_.outputs.size());
        pass_.outputs.push_back(index);
      }
      if (at + 1 < end && last_use_[index] > at && !only_passes_through(index)) {
        auto free = std::ranges::find_if(
            registers_, [&](int holder) { return holder < 0 || last_use_[holder] <= at; });
        *free = index;
        last.keep = static_cast<uint8_t>(free - registers_.begin());
      }
    }
    return std::move(pass_);
  }

 private:
  bool is_constant(int value) const {
    return values_[value].step && values_[value].step->kind == Step::Kind::kConstant;
  }
  bool outlives(int value, int end) const { return needed_[value] || last_use_[value] >= end; }
  // Whether its one user comes next, and takes it from the accumulator.
  bool only_passes_through(int value) const {
    int next = position_[value] + 1;
    return last_use_[value] == next && values_[order_[next]].operands.size() <= 2;
  }

  Instruction& emit(uint32_t operation, int operand) {
    Instruction& instruction = pass_.program.emplace_back(Instruction{operation});
    if (operand == accumulator_) return instruction;
    if (is_constant(operand)) {
      instruction.source = kConstantSource;
      instruction.constant = values_[operand].step->constant;
    } else if (auto held = std::ranges::find(registers_, operand); held != registers_.end()) {
      instruction.source = static_cast<uint32_t>(held - registers_.begin());
    } else {
      auto slot = std::ranges::find(pass_.inputs, operand) - pass_.inputs.begin();
      if (slot == std::ssize(pass_.inputs)) pass_.inputs.push_back(operand);
      instruction.source = kFirstInputSource + static_cast<uint32_t>(slot);
    }
    return instruction;
  }

  Instruction& compute(const Value& value) {
    const std::vector<int>& operands = value.operands;
    uint32_t operation = value.step->operation;
    if (operands.size() == 3) emit(Instruction::kHold, operands[1]);
    int first = operands.front(), last = operands.back();
    // A unary formula takes its argument from the source as readily as from the accumulator.
    if (operands.size() == 1 || (operands.size() == 2 && last == accumulator_)) {
      Instruction& instruction = emit(operation, first);
      instruction.swap = operation != Instruction::kLoad;
      return instruction;
    }
    if (first != accumulator_) emit(Instruction::kLoad, first);
    accumulator_ = first;
    return emit(operation, last);
  }

  const std::vector<Value>& values_;
  const std::vector<int>& order_;
  const std::vector<bool>& needed_;
  std::vector<int> position_, last_use_;

  Schedule::Pass pass_;
  std::array<int, kRegisters> registers_{};
  int accumulator_ = -1;
};

}  // namespace

std::vector<Schedule::Pass> assemble(const std::vector<Value>& values,
                                     const std::vector<int>& order,
                                     const std::vector<bool>& needed) {
  Assembler assembler(values, order, needed);
  std::vector<Schedule::Pass> passes;
  for (int begin = 0, end = 0; begin < std::ssize(order); begin = end) {
    end = assembler.end_of_pass(begin);
    passes.push_back(assembler.pass(begin, end));
  }
  return passes;
}

}  // namespace tfdml::fusion
