#include "primitives/generated/routine.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace tfdml {
namespace {

uint64_t identity_of(Fold fold, DType total) {
  if (fold == Fold::kSum) return 0;
  bool is_max = fold == Fold::kMax;
  if (total == DType::kBool) return !is_max;
  if (total == DType::kInt32 || total == DType::kInt64) {
    return is_max ? row_of(total).lowest_bits : row_of(total).highest_bits;
  }
  return bits_of_value(total, is_max ? -INFINITY : INFINITY);
}

}  // namespace

const Formula* find_formula(std::string_view name, DType variant) {
  auto rows = std::ranges::equal_range(
      all_formulas(), name, {}, [](const Formula& row) { return std::string_view(row.name); });
  auto found = std::ranges::find(rows, variant, &Formula::variant);
  return found == rows.end() ? nullptr : &*found;
}

DType total_dtype(DType dtype) {
  return is_integer(dtype) && size_of(dtype) < 4 ? DType::kInt32 : accumulator_of(dtype);
}

const Formula* formula_of(Fold fold, DType total) {
  constexpr const char* kOfNumbers[] = {"AddV2", "Maximum", "Minimum"};
  constexpr const char* kOfBools[] = {"", "LogicalOr", "LogicalAnd"};
  if (total == DType::kComplex64) return nullptr;
  return find_formula((total == DType::kBool ? kOfBools : kOfNumbers)[static_cast<int>(fold)],
                      total);
}

uint64_t bits_of_value(DType dtype, double number) {
  if (dtype == DType::kFloat64) return std::bit_cast<uint64_t>(number);
  if (is_shader_float(dtype) || dtype == DType::kComplex64) {
    return std::bit_cast<uint32_t>(static_cast<float>(number));
  }
  return static_cast<uint64_t>(static_cast<int64_t>(number));
}

int Routine::add(Instruction instruction) {
  program.push_back(std::move(instruction));
  return static_cast<int>(program.size()) - 1;
}

int Routine::load(Operand input) {
  inputs.push_back(std::move(input));
  return add(
      {Instruction::Kind::kLoad, inputs.back().view.dtype, static_cast<int>(inputs.size()) - 1});
}

int Routine::position() {
  int index = load({View::dense(0, DType::kUint32, shape)});
  program[index].kind = Instruction::Kind::kPosition;
  return index;
}

int Routine::literal(DType dtype, double number) {
  return add(
      {.kind = Instruction::Kind::kLiteral, .dtype = dtype, .bits = bits_of_value(dtype, number)});
}

int Routine::apply(std::string_view name, std::vector<int> operands) {
  const Formula* formula = find_formula(name, program.at(operands.at(0)).dtype);
  require(formula);
  return add({Instruction::Kind::kApply, formula->result(), 0, std::move(operands), formula});
}

int Routine::round(int value, DType dtype) {
  return program[value].dtype == dtype ? value
                                       : add({Instruction::Kind::kRound, dtype, 0, {value}});
}

void Routine::store(int value, Operand output) {
  add({Instruction::Kind::kStore, output.view.dtype, static_cast<int>(outputs.size()), {value}});
  outputs.push_back(std::move(output));
}

int Routine::fold(Fold how, int value) {
  DType total = total_dtype(program[value].dtype);
  auto index = static_cast<int>(folds().size());
  require(formula_of(how, total));
  add({Instruction::Kind::kFold,
       total,
       index,
       {value},
       formula_of(how, total),
       identity_of(how, total)});
  return index;
}

std::vector<const Instruction*> Routine::folds() const {
  std::vector<const Instruction*> found;
  for (const Instruction& each : program) {
    if (each.kind == Instruction::Kind::kFold) found.push_back(&each);
  }
  return found;
}

std::string Routine::describe() const {
  constexpr size_t kLongest = 60;
  std::string words;
  for (const Instruction& each : program) {
    if (each.kind != Instruction::Kind::kApply) continue;
    std::string word = std::string(".") + each.formula->name;
    if (words.size() + word.size() <= kLongest && words.find(word) == words.npos) words += word;
  }
  return words;
}

}  // namespace tfdml
