#include "tf/kernel/bounds.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tfdml {
namespace {

constexpr Bounds kAnything{-INFINITY, INFINITY};  // NaN too.

bool is_whole(DType dtype) {
  return dtype == DType::kInt32 || dtype == DType::kInt64 || dtype == DType::kUint8 ||
         dtype == DType::kBool;
}

// The whole numbers that it holds exactly, and that a double does too.
Bounds exact_range(DType dtype) {
  if (dtype == DType::kBool) return {0, 1};
  if (dtype == DType::kUint8) return {0, 255};
  if (dtype == DType::kInt32) return {INT32_MIN, INT32_MAX};
  if (dtype == DType::kInt64 || dtype == DType::kFloat64) return {-0x1p52, 0x1p52};
  return dtype == DType::kFloat32 ? Bounds{-0x1p24, 0x1p24} : Bounds{0, 0};
}

Bounds worst_of(DType dtype) {
  return is_whole(dtype) && dtype != DType::kInt64 ? exact_range(dtype) : kAnything;
}

bool lies_within(Bounds inner, Bounds outer) {
  return inner.least >= outer.least && inner.most <= outer.most;
}

Bounds either(Bounds a, Bounds b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

template <class Number>
Bounds scan_values(const std::byte* bytes, int64_t count) {
  Number least, most, each;
  std::memcpy(&least, bytes, sizeof least);
  most = least;
  bool has_nan = false;
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(&each, bytes + i * sizeof each, sizeof each);
    least = std::min(least, each);
    most = std::max(most, each);
    has_nan |= each != each;
  }
  return has_nan ? kAnything : Bounds{std::floor(least), std::ceil(most)};
}

Bounds scan_values(const View& view, const std::byte* bytes) {
  int64_t count = view.elements();
  if (view.dtype == DType::kInt32) return scan_values<int32_t>(bytes, count);
  if (view.dtype == DType::kInt64) return scan_values<int64_t>(bytes, count);
  if (view.dtype == DType::kFloat32) return scan_values<float>(bytes, count);
  if (view.dtype == DType::kFloat64) return scan_values<double>(bytes, count);
  return is_whole(view.dtype) ? scan_values<uint8_t>(bytes, count) : kAnything;
}

// A check of this step will be waited for before anything that this kernel leads to can be noticed.
bool holds(Context& context, Check& proof) {
  if (proof.state == Check::kPassed) return true;
  if (proof.step == context.step() && context.node.defers_check) return true;
  return context.device.checks.passes(proof);
}

// Of the rules that need no more than the operands' bounds.
Bounds follow_rule(BoundsRule rule, const std::function<Bounds(int)>& input) {
  auto lower = [](Bounds a, Bounds b) -> Bounds {
    return {std::min(a.least, b.least), std::min(a.most, b.most)};
  };
  auto higher = [](Bounds a, Bounds b) -> Bounds {
    return {std::max(a.least, b.least), std::max(a.most, b.most)};
  };
  auto is_less = [&]() -> Bounds {
    Bounds a = input(0), b = input(1);
    return {a.most < b.least ? 1.0 : 0.0, a.least >= b.most ? 0.0 : 1.0};
  };
  switch (rule) {
    case BoundsRule::kCast:
      return input(0);
    case BoundsRule::kSum: {
      Bounds a = input(0), b = input(1);
      return {a.least + b.least, a.most + b.most};
    }
    case BoundsRule::kDifference: {
      Bounds a = input(0), b = input(1);
      return {a.least - b.most, a.most - b.least};
    }
    case BoundsRule::kProduct: {
      Bounds a = input(0), b = input(1);
      return a.least >= 0 && b.least >= 0 ? Bounds{a.least * b.least, a.most * b.most} : kAnything;
    }
    case BoundsRule::kMinimum:
      return lower(input(0), input(1));
    case BoundsRule::kMaximum:
      return higher(input(0), input(1));
    case BoundsRule::kClip:
      return higher(lower(input(0), input(2)), input(1));
    case BoundsRule::kRemainder: {
      Bounds divisor = input(1);
      return divisor.least > 0 ? Bounds{0, divisor.most - 1} : kAnything;
    }
    case BoundsRule::kLess:
      return is_less();
    case BoundsRule::kGreaterOrEqual: {
      Bounds less = is_less();
      return {1 - less.most, 1 - less.least};
    }
    case BoundsRule::kSelection: {
      Bounds condition = input(0);
      return condition.least == 1  ? input(1)
             : condition.most == 0 ? input(2)
                                   : either(input(1), input(2));
    }
    case BoundsRule::kRange: {
      Bounds start = input(0), limit = input(1);
      return input(2).least > 0 ? Bounds{start.least, limit.most - 1} : either(start, limit);
    }
    default:
      return kAnything;
  }
}

Bounds follow_rule(Context& context) {
  auto input = [&](int index) { return bounds_of(context, context.given(index)); };
  if (context.node.bounds == BoundsRule::kPosition) {
    return {0,
            static_cast<double>(context.given(0).size(static_cast<int>(context.integer(1))) - 1)};
  }
  if (context.node.bounds != BoundsRule::kOfInputs) return follow_rule(context.node.bounds, input);
  Bounds all{INFINITY, -INFINITY};
  for (int i = 0; i < context.input_count(); ++i) {
    const auto& arguments = context.node.definition.inputs;
    bool is_list = !arguments[0].count_from.empty();
    const OpDefinition::Argument& argument =
        arguments[is_list ? i >= context.attributes.integer("N") : i];
    if (argument.dtype_from == "T" && !context.given(i).empty()) all = either(all, input(i));
  }
  return all;
}

bool is_followed(BoundsRule rule, DType given, DType result) {
  // Labels pass through floats on their way to a loss.
  if (rule == BoundsRule::kCast)
    return (is_whole(result) || is_whole(given)) && result != DType::kBool;
  return rule != BoundsRule::kUnknown && is_whole(result) &&
         (is_whole(given) || result != DType::kBool);
}

Bounds as_result(Bounds bounds, BoundsRule rule, DType dtype) {
  // Past its range a sum wraps round, but what only picks among its inputs cannot.
  bool only_picks = rule == BoundsRule::kMinimum || rule == BoundsRule::kMaximum;
  bool is_sure = lies_within(bounds, exact_range(dtype)) || (dtype == DType::kInt64 && only_picks);
  return is_sure ? bounds : worst_of(dtype);
}

}  // namespace

Bounds bounds_of(Context& context, const View& values) {
  if (values.empty() || !values.is_dense()) return worst_of(values.dtype);
  if (is_on_host(values)) return scan_values(values, static_cast<std::byte*>(pointer_to(values)));
  std::optional<Knowledge> known = context.device.memory.recall(values.region());
  if (!known) return worst_of(values.dtype);
  if (known->bytes) {
    return scan_values(values, known->bytes->data() + (values.address - known->region.begin));
  }
  bool is_sure = known->dtype == static_cast<int>(values.dtype) &&
                 (!known->proof || known->proof->state == Check::kPassed);
  return is_sure ? known->bounds : worst_of(values.dtype);
}

bool is_known_within(Context& context, const View& values, Bounds allowed) {
  if (values.empty() || lies_within(bounds_of(context, values), allowed)) return true;
  std::optional<Knowledge> known = context.device.memory.recall(values.region());
  return known && known->proof && known->dtype == static_cast<int>(values.dtype) &&
         lies_within(known->bounds, allowed) && holds(context, *known->proof);
}

Bounds bounds_of(double value) {
  return std::isnan(value) ? kAnything : Bounds{std::floor(value), std::ceil(value)};
}

Bounds bounds_after(BoundsRule rule, DType given, DType result, std::span<const Bounds> operands) {
  if (!is_followed(rule, given, result)) return worst_of(result);
  return as_result(follow_rule(rule, [&](int index) { return operands[index]; }), rule, result);
}

bool says_something(Bounds bounds, DType dtype) { return !lies_within(worst_of(dtype), bounds); }

std::optional<Bounds> bounds_of_results(Context& context) {
  BoundsRule rule = context.node.bounds;
  if (rule == BoundsRule::kUnknown || context.output_count() == 0) return std::nullopt;
  DType dtype = context.output_dtype(0);
  if (!is_followed(rule, context.dtype(0), dtype)) return std::nullopt;
  return as_result(follow_rule(context), rule, dtype);
}

void note_bounds(Device& device, const View& values, Bounds bounds, std::shared_ptr<Check> proof) {
  if (values.empty() || is_on_host(values) || !values.is_dense()) return;
  device.memory.note(
      {values.region(), nullptr, bounds, static_cast<int>(values.dtype), std::move(proof)});
}

}  // namespace tfdml
