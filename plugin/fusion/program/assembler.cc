#include "fusion/program/assembler.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace tfdml::fusion {
namespace {

// A value takes up to three instructions, and an epilogue may need one more for each total.
constexpr size_t kMostValues = (kLongestProgram - kTotals) / 3;
static_assert(kOutputSlots <= kRegisters && kTotals <= kOutputSlots);

using Piece = std::span<const int>;

class Assembler {
 public:
  Assembler(const std::vector<Value>& values, const Stages& stages)
      : values_(values), uses_(stages.is_kept.begin(), stages.is_kept.end()) {
    auto count_uses = [&](int index) {
      for (int operand : values[index].operands) ++uses_[operand];
    };
    for (const Stage& stage : stages.all) {
      std::ranges::for_each(stage.body, count_uses);
      std::ranges::for_each(stage.epilogue, count_uses);
    }
  }

  void add(const Stage& stage, std::vector<Schedule::Pass>& passes) {
    auto totals_left =
        std::ranges::count_if(stage.body, [&](int index) { return is_total(index); });
    std::vector<int> after;
    for (Piece rest = stage.body; !rest.empty();) {
      Piece piece = take_piece(rest);
      totals_.clear();
      Schedule::Pass& pass = passes.emplace_back(Schedule::Pass{routine(piece, stage.shape)});
      if (totals_.empty()) continue;
      after.clear();
      for (int total : totals_) {
        pass.folds.push_back(values_[total].fold);
        after.push_back(values_[total].finished);
      }
      if ((totals_left -= std::ssize(totals_)) == 0) {
        after.insert(after.end(), stage.epilogue.begin(), stage.epilogue.end());
      }
      Dims line = values_[totals_[0]].shape;
      line.insert(line.begin(), stage.shape.size() - line.size(), 1);
      Piece epilogue = after;
      pass.epilogue = routine(take_piece(epilogue, totals_.size()), line);
      while (!epilogue.empty()) passes.push_back({routine(take_piece(epilogue), line)});
    }
  }

 private:
  bool is_total(int index) const { return values_[index].kind == Value::Kind::kTotal; }
  bool is_constant(int index) const { return values_[index].kind == Value::Kind::kConstant; }

  // A piece grows while it could end there. That bounds its registers too, since whatever waits in
  // one would then have to be stored.
  Piece take_piece(Piece& rest, size_t inputs_taken = 0) const {
    std::set<int> inputs;
    std::map<int, int> uses_left;
    size_t end = 0, totals = 0;
    for (; end < std::min(kMostValues, rest.size()); ++end) {
      for (int operand : values_[rest[end]].operands) {
        if (auto inside = uses_left.find(operand); inside != uses_left.end()) {
          --inside->second;
        } else if (!is_constant(operand) && !is_total(operand)) {
          inputs.insert(operand);
        }
      }
      totals += is_total(rest[end]);
      uses_left[rest[end]] = is_total(rest[end]) ? 0 : uses_[rest[end]];
      size_t stores = std::ranges::count_if(uses_left, [](auto each) { return each.second > 0; });
      if (inputs.size() + inputs_taken > kInputSlots || stores + (totals > 0) > kOutputSlots ||
          totals > kTotals) {
        break;
      }
    }
    Piece piece = rest.first(end);
    rest = rest.subspan(end);
    return piece;
  }

  Schedule::Routine routine(Piece piece, const Dims& shape) {
    routine_ = {.shape = shape, .computed = {piece.begin(), piece.end()}};
    registers_.fill(-1);
    accumulator_ = -1;
    std::map<int, int> last_use, uses_inside;
    for (int at = 0; at < std::ssize(piece); ++at) {
      for (int operand : values_[piece[at]].operands) {
        last_use[operand] = at;
        ++uses_inside[operand];
      }
    }
    for (int at = 0; at < std::ssize(piece); ++at) {
      int index = piece[at];
      if (is_total(index)) {
        fold(index);
        continue;
      }
      Instruction& last = compute(values_[index]);
      last.dtype = values_[index].dtype;
      accumulator_ = index;
      if (uses_inside[index] < uses_[index]) {
        last.store = static_cast<uint8_t>(routine_.outputs.size());
        routine_.outputs.push_back(index);
      }
      // A last user that comes next takes it from the accumulator.
      bool passes_through =
          last_use[index] == at + 1 && values_[piece[at + 1]].operands.size() <= 2;
      if (last_use[index] > at && !passes_through) {
        auto free = std::ranges::find_if(
            registers_, [&](int holder) { return holder < 0 || last_use[holder] <= at; });
        *free = index;
        last.keep = static_cast<uint8_t>(free - registers_.begin());
      }
    }
    return std::move(routine_);
  }

  Instruction& emit(uint32_t operation, int operand) {
    Instruction& instruction = routine_.program.emplace_back(Instruction{operation});
    if (operand == accumulator_) return instruction;
    if (is_constant(operand)) {
      instruction.source = kConstantSource;
      instruction.constant = values_[operand].constant;
    } else if (is_total(operand)) {
      auto number = std::ranges::find(totals_, operand) - totals_.begin();
      instruction.source = kFirstTotal + static_cast<uint32_t>(number);
    } else if (auto held = std::ranges::find(registers_, operand); held != registers_.end()) {
      instruction.source = static_cast<uint32_t>(held - registers_.begin());
    } else {
      auto slot = std::ranges::find(routine_.inputs, operand) - routine_.inputs.begin();
      if (slot == std::ssize(routine_.inputs)) routine_.inputs.push_back(operand);
      instruction.source = kFirstInputSource + static_cast<uint32_t>(slot);
    }
    return instruction;
  }

  void fold(int total) {
    int operand = values_[total].operands[0];
    if (operand != accumulator_ || routine_.program.back().keep != kNowhere) {
      emit(Instruction::kLoad, operand);
    }
    routine_.program.back().keep = static_cast<uint8_t>(kFirstTotal + totals_.size());
    totals_.push_back(total);
    accumulator_ = operand;
  }

  Instruction& compute(const Value& value) {
    const std::vector<int>& operands = value.operands;
    uint32_t operation = value.operation;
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
  std::vector<int> uses_;  // Being kept counts as one.

  Schedule::Routine routine_;
  std::vector<int> totals_;
  std::array<int, kRegisters> registers_{};
  int accumulator_ = -1;
};

}  // namespace

std::vector<Schedule::Pass> assemble(const std::vector<Value>& values, const Stages& stages) {
  Assembler assembler(values, stages);
  std::vector<Schedule::Pass> passes;
  for (const Stage& stage : stages.all) assembler.add(stage, passes);
  return passes;
}

}  // namespace tfdml::fusion
