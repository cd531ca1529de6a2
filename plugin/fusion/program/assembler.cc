#include "fusion/program/assembler.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "primitives/products/epilogue.h"

namespace tfdml::fusion {
namespace {

// It bounds the time that a driver takes over one kernel.
constexpr size_t kMostValues = 96;

using Piece = std::span<const int>;

class Assembler {
 public:
  Assembler(const std::vector<Value>& values, const Stages& stages)
      : values_(values), uses_(stages.is_kept.begin(), stages.is_kept.end()) {
    auto count_uses = [&](int index) {
      for (int operand : values[index].operands) ++uses_[operand];
    };
    // Users come after their operands, so one walk back finds all that nothing needs.
    for (const Stage& stage : stages.all | std::views::reverse) {
      for (const auto* list : {&stage.epilogue, &stage.body}) {
        for (int index : *list | std::views::reverse) {
          if (uses_[index] > 0 || is_total(index)) count_uses(index);
        }
      }
    }
  }

  void add(Stage stage, std::vector<Schedule::Pass>& passes) {
    std::erase_if(stage.body, [&](int index) { return uses_[index] == 0 && !is_total(index); });
    auto totals_left =
        std::ranges::count_if(stage.body, [&](int index) { return is_total(index); });
    std::vector<int> after;
    for (Piece rest = stage.body; !rest.empty();) {
      Piece piece = take_piece(rest);
      totals_.clear();
      Schedule::Pass& pass = passes.emplace_back(Schedule::Pass{routine(piece, stage.shape)});
      if (totals_.empty()) continue;
      after.clear();
      for (int total : totals_) after.push_back(values_[total].finished);
      if ((totals_left -= std::ssize(totals_)) == 0) {
        after.insert(after.end(), stage.epilogue.begin(), stage.epilogue.end());
      }
      Dims line = values_[totals_[0]].shape;
      line.insert(line.begin(), stage.shape.size() - line.size(), 1);
      Piece epilogue = after;
      pass.epilogue = routine(take_piece(epilogue), line);
      while (!epilogue.empty()) passes.push_back({routine(take_piece(epilogue), line)});
    }
  }

 private:
  bool is_total(int index) const { return values_[index].kind == Value::Kind::kTotal; }

  // A piece grows while it could end there.
  Piece take_piece(Piece& rest) const {
    std::set<int> inputs;
    std::map<int, int> uses_left;
    size_t end = 0, totals = 0, most_tensors = kMostSweepTensors;
    for (; end < std::min(kMostValues, rest.size()); ++end) {
      for (int operand : values_[rest[end]].operands) {
        if (auto inside = uses_left.find(operand); inside != uses_left.end()) {
          --inside->second;
        } else if (values_[operand].kind == Value::Kind::kProduct) {
          most_tensors = kMostEpilogueTensors;
        } else if (!values_[operand].is_constant() && !is_total(operand)) {
          inputs.insert(operand);
        }
      }
      totals += is_total(rest[end]);
      uses_left[rest[end]] = is_total(rest[end]) ? 0 : uses_[rest[end]];
      size_t stores = std::ranges::count_if(uses_left, [](auto each) { return each.second > 0; });
      if (inputs.size() + stores > most_tensors || totals > kMostTotals) break;
    }
    Piece piece = rest.first(end);
    rest = rest.subspan(end);
    return piece;
  }

  Routine routine(Piece piece, const Dims& shape) {
    Routine routine{shape};
    std::map<int, int> instructions, uses_inside;
    for (int index : piece) {
      const Value& value = values_[index];
      std::vector<int> operands;
      for (int operand : value.operands) {
        ++uses_inside[operand];
        auto [entry, is_new] = instructions.try_emplace(operand);
        if (is_new) entry->second = fetch(routine, operand);
        operands.push_back(entry->second);
      }
      if (is_total(index)) {
        routine.fold(value.fold, operands[0]);
        totals_.push_back(index);
      } else if (!value.formula) {
        instructions[index] = routine.round(operands[0], value.dtype);
      } else {
        instructions[index] =
            routine.add({Instruction::Kind::kApply, value.dtype, 0, operands, value.formula});
        if (!value.is_checked) continue;
        int faults =
            routine.add({Instruction::Kind::kApply, DType::kBool, 1, operands, value.formula});
        routine.add({Instruction::Kind::kReject, DType::kBool, 0, {faults}});
      }
    }
    for (int index : piece) {
      if (is_total(index) || uses_inside[index] == uses_[index]) continue;
      routine.store(instructions[index], {{.dtype = values_[index].dtype}, index});
    }
    return routine;
  }

  int fetch(Routine& routine, int index) const {
    const Value& value = values_[index];
    if (value.kind == Value::Kind::kProduct)
      return routine.add({Instruction::Kind::kProduct, value.dtype});
    if (is_total(index)) {
      auto number = static_cast<int>(std::ranges::find(totals_, index) - totals_.begin());
      return routine.add({Instruction::Kind::kTotal, value.dtype, number});
    }
    if (!value.is_constant()) return routine.load({{.dtype = value.dtype}, index});
    int constant = routine.literal(value.dtype, value.constant);
    if (value.kind == Value::Kind::kCount)
      routine.program[constant].kind = Instruction::Kind::kParameter;
    return constant;
  }

  const std::vector<Value>& values_;
  std::vector<int> uses_;  // Being kept counts as one.
  std::vector<int> totals_;
};

}  // namespace

std::vector<Schedule::Pass> assemble(const std::vector<Value>& values, const Stages& stages) {
  Assembler assembler(values, stages);
  std::vector<Schedule::Pass> passes;
  for (const Stage& stage : stages.all) assembler.add(stage, passes);
  return passes;
}

}  // namespace tfdml::fusion
