#include "fusion/program/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <utility>

#include "base/error.h"
#include "fusion/program/shape_rules.h"

namespace tfdml::fusion {
namespace {

using Kind = Value::Kind;

// A dispatch for a small operand takes about as long as this many of its formulas.
constexpr int64_t kStepsInADispatch = 1 << 19;

Dims without_leading_ones(const Dims& shape) {
  return {std::ranges::find_if(shape, [](int64_t size) { return size != 1; }), shape.end()};
}

// The result of a step: a value's elements, laid out as `dense` and then broadcast to `shape`. So a
// view costs nothing until it meets something that it cannot pass through.
struct Term {
  int value = 0;
  Dims dense, shape;

  bool is_scalar() const { return product(dense) == 1; }
  bool is_stretched() const { return product(dense) != product(shape); }
};

class Lowering {
 public:
  Lowering(const Program& program, const Signature& signature) : signature_(signature) {
    for (const Dims& shape : signature.shapes) {
      inputs_.push_back({add({.shape = without_leading_ones(shape)}), shape, shape});
    }
    std::vector<Term> terms;
    for (const Step& step : program.steps) {
      std::vector<Term> operands;
      for (int operand : step.operands) operands.push_back(terms.at(operand));
      terms.push_back(step.role == Role::kNone ? given(step, program.variables)
                                               : perform(step, std::move(operands)));
      if (std::ranges::count(signature.checked, std::ssize(terms) - 1)) {
        values_[terms.back().value].is_checked = true;
      }
    }
    for (int variable = 0; variable < program.variables; ++variable) {
      if (inputs_[variable].value == variable) continue;
      int value = with_no_place(inputs_[variable]);
      values_[value].variable = variable;
    }
    for (int step : program.outputs) {
      int value = with_no_place(past_the_writer(terms.at(step)));
      values_[value].output = static_cast<int>(output_shapes_.size());
      output_shapes_.push_back(terms[step].shape);
    }
  }

  Values result() && { return {std::move(values_), std::move(output_shapes_)}; }

 private:
  int add(Value value) {
    values_.push_back(std::move(value));
    return static_cast<int>(values_.size()) - 1;
  }

  Term constant(double number, DType dtype, Dims shape = {}, Kind kind = Kind::kConstant) {
    return {add({.kind = kind, .dtype = dtype, .constant = number}), {}, std::move(shape)};
  }

  Term given(const Step& step, int variables) {
    if (step.index < 0) return constant(step.constant, step.dtype);
    values_.at(variables + step.index).dtype = step.dtype;
    return inputs_[variables + step.index];
  }

  int in_shape(int value, const Dims& dense) {
    Dims shape = without_leading_ones(dense);
    if (values_[value].shape == shape) return value;
    auto [entry, is_new] = views_.try_emplace({value, shape});
    if (is_new) entry->second = add({Kind::kView, values_[value].dtype, shape, {value}});
    return entry->second;
  }

  int copy_of(int value, const Dims& shape) {
    return add({Kind::kComputed, values_[value].dtype, without_leading_ones(shape), {value}});
  }

  // The product's sums are taken in the shape that they are first used in, so that a reshape
  // between it and its bias costs nothing.
  Term past_the_writer(Term term) {
    if (values_[term.value].kind != Kind::kProduct) return term;
    if (written_product_ < 0) {
      values_[term.value].shape = without_leading_ones(term.dense);
      written_product_ = copy_of(term.value, term.dense);
    }
    term.value = written_product_;
    return term;
  }

  // A value that has every element of the term, in order.
  int written_out(const Term& term) {
    return term.is_stretched() ? copy_of(in_shape(term.value, term.dense), term.shape) : term.value;
  }

  int with_no_place(const Term& term) {
    int index = written_out(term);
    const Value& value = values_[index];
    bool is_free = value.is_computed() && value.variable < 0 && value.output < 0 && value.pack < 0;
    return is_free ? index : copy_of(index, Dims(value.shape));
  }

  Term reshaped(const Term& term, const Dims& shape) {
    return term.is_scalar() ? Term{term.value, {}, shape} : Term{written_out(term), shape, shape};
  }

  Term tiled(const Term& term, const Dims& multiples, const Dims& shape) {
    auto stretches = [](int64_t from, int64_t to) { return from == to || from == 1; };
    if (std::ranges::equal(term.shape, shape, stretches)) return {term.value, term.dense, shape};
    Dims pieces, copies;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      pieces.insert(pieces.end(), {1, term.shape[axis]});
      copies.insert(copies.end(), {multiples[axis], term.shape[axis]});
    }
    return reshaped({written_out(term), pieces, copies}, shape);
  }

  // A smaller operand that is one step from the op's inputs is computed with its user.
  int widened(int index, const Dims& shape) {
    Value value = values_[index];
    auto is_given = [&](int operand) {
      return values_[operand].kind == Kind::kInput || values_[operand].is_constant();
    };
    if (!value.is_computed() || value.shape == shape || product(shape) > kStepsInADispatch ||
        !std::ranges::all_of(value.operands, is_given)) {
      return index;
    }
    return add({value.kind, value.dtype, shape, value.operands, value.formula, value.is_checked});
  }

  // Where nothing is broadcast but scalars, it is done in the shape that an operand was computed
  // in.
  Term apply(const Formula* formula, DType dtype, const std::vector<Term>& operands,
             const Dims& shape) {
    Dims dense, computed_in;
    bool is_flat = true;
    for (const Term& term : operands) {
      dense = broadcast_shapes(dense, term.dense);
      if (term.is_scalar()) continue;
      is_flat &= !term.is_stretched() && product(term.shape) == product(shape);
      if (values_[term.value].is_computed()) computed_in = values_[term.value].shape;
    }
    is_flat &= !computed_in.empty();
    Value value{
        Kind::kComputed, dtype, is_flat ? computed_in : without_leading_ones(dense), {}, formula};
    for (const Term& term : operands) {
      int operand = in_shape(term.value, is_flat && !term.is_scalar() ? computed_in : term.dense);
      value.operands.push_back(widened(operand, value.shape));
    }
    return {add(std::move(value)), dense, shape};
  }

  static const Formula* formula_for(std::string_view name, DType dtype) {
    const Formula* formula = find_formula(name, dtype);
    require(formula);
    return formula;
  }

  Term elementwise(const Step& step, std::vector<Term> operands) {
    std::vector<Dims> shapes;
    for (const Term& term : operands) shapes.push_back(term.shape);
    Dims shape = combined_shape(step, shapes);
    DType given = values_[operands.back().value].dtype;
    Part part = part_of(step.op);
    if (step.role == Role::kCast) {
      return apply(given == step.dtype ? nullptr
                                       : formula_for(concat("CastTo_", name_of(step.dtype)), given),
                   step.dtype, operands, shape);
    }
    const Formula* formula = formula_for(part.formula, given);
    for (int i = 0; i < formula->constants; ++i) {
      operands.push_back(constant(std::bit_cast<uint32_t>(step.attributes.real(part.scalars.at(i))),
                                  DType::kUint32));
    }
    if (step.role != Role::kSum) return apply(formula, step.dtype, operands, shape);
    Term sum = operands[0];
    for (size_t i = 1; i < operands.size(); ++i) {
      DType dtype = i + 1 < operands.size() ? accumulator_of(step.dtype) : step.dtype;
      sum = apply(formula, dtype, {sum, operands[i]}, shape);
    }
    return sum;
  }

  Term reduction(const Step& step, Term term, const Dims& sizes) {
    std::vector<bool> reduced = reduced_axes(step, term.shape, sizes);
    Dims line = term.shape, shape;
    int64_t count = 1;
    for (size_t axis = 0; axis < line.size(); ++axis) {
      if (reduced[axis]) count *= std::exchange(line[axis], 1);
      if (!reduced[axis] || step.keeps_axes) shape.push_back(line[axis]);
    }
    Fold fold = part_of(step.op).fold;
    DType wide = total_dtype(step.dtype);
    if (product(term.shape) == 0) {
      require(!is_integer(step.dtype) || fold == Fold::kSum);
      double identity = fold == Fold::kSum ? 0 : fold == Fold::kMax ? -INFINITY : INFINITY;
      if (step.dtype == DType::kBool) identity = fold == Fold::kMin;
      return constant(step.role == Role::kMean ? NAN : identity, step.dtype, shape);
    }
    bool squares = step.role == Role::kHalfSquares;
    if (count == 1 && !squares) return reshaped(term, shape);
    if (squares) term = apply(formula_for("Square", wide), wide, {term}, term.shape);
    int operand = written_out(term);
    // A total of everything does not care how that is laid out.
    if (product(line) > 1) operand = in_shape(operand, term.shape);
    int total = operand;
    if (count > 1)
      total =
          add({Kind::kTotal, wide, without_leading_ones(line), {operand}, nullptr, false, fold});
    std::vector<Term> operands{{total, line, line}};
    if (squares) operands.push_back(constant(2, wide));
    if (step.role == Role::kMean)
      operands.push_back(constant(static_cast<double>(count), wide, {}, Kind::kCount));
    const Formula* formula = operands.size() > 1 ? formula_for("RealDiv", wide) : nullptr;
    int finished = apply(formula, step.dtype, operands, line).value;
    if (count > 1) values_[total].finished = finished;
    return {finished, shape, shape};
  }

  Term packed(const Step& step, const std::vector<Term>& operands) {
    Dims shape{std::ssize(operands)};
    std::vector<int> items;
    for (const Term& term : operands) {
      require(term.shape.empty());
      items.push_back(copy_of(term.value, {}));
    }
    int pack = add({Kind::kPack, step.dtype, without_leading_ones(shape), items});
    for (int place = 0; place < shape[0]; ++place) {
      values_[items[place]].pack = pack;
      values_[items[place]].place_in_pack = place;
    }
    return {pack, shape, shape};
  }

  Term on_variable(const Step& step, const std::vector<Term>& operands) {
    int variable = signature_.identities.at(step.index);
    values_[variable].dtype = step.dtype;
    Term& state = inputs_[variable];
    if (step.role == Role::kUpdate) state = elementwise(step, {state, operands[0]});
    if (step.role == Role::kAssign) {
      require(state.shape == operands[0].shape);
      state = operands[0];
    }
    return state;
  }

  Term perform(const Step& step, std::vector<Term> operands) {
    Part part{step.role};
    if (part.multiplies()) {
      const Dims& shape = signature_.product;
      return {add({Kind::kProduct, step.dtype, without_leading_ones(shape)}), shape, shape};
    }
    if (!part.is_view() || part.repeats()) {
      for (Term& term : operands) term = past_the_writer(term);
    }
    if (part.is_elementwise()) return elementwise(step, std::move(operands));
    if (step.role == Role::kRead || part.writes_variable()) return on_variable(step, operands);
    if (step.role == Role::kPack) return packed(step, operands);
    const Dims& sizes = step.index < 0 ? step.sizes : signature_.sizes.at(step.index);
    const Term& term = operands[0];
    if (part.reduces()) return reduction(step, term, sizes);
    Dims shape = viewed_shape(step, term.shape, sizes);
    if (step.role == Role::kTile) return tiled(term, sizes, shape);
    if (step.role == Role::kBroadcast) return {term.value, term.dense, shape};
    if (step.role != Role::kZerosLike && step.role != Role::kOnesLike) return reshaped(term, shape);
    return constant(step.role == Role::kOnesLike, step.dtype, shape);
  }

  const Signature& signature_;
  std::vector<Value> values_;
  std::vector<Dims> output_shapes_;
  std::vector<Term> inputs_;  // For a variable, as it is by now.
  std::map<std::pair<int, Dims>, int> views_;
  int written_product_ = -1;
};

}  // namespace

Values lower(const Program& program, const Signature& signature) {
  return Lowering(program, signature).result();
}

}  // namespace tfdml::fusion
