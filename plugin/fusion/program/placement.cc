#include "fusion/program/placement.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

namespace tfdml::fusion {
namespace {

// Whether the operand must be whole in memory before its user can begin.
bool waits_for(const Value& user, const Value& operand) {
  return operand.is_computed() && user.kind != Value::Kind::kTotal &&
         (!user.is_computed() || user.shape != operand.shape);
}

// A value's level is the number of sweeps that must end before it can begin. Values of one shape
// that are computed from each other form a family, and a family has one stage at a level, or one
// for each way in which it is reduced there.
class Placement {
 public:
  struct Draft {
    int level;
    Dims shape;
    std::vector<int> body, epilogue;
  };

  std::vector<Draft> drafts;
  std::vector<bool> is_kept;

  explicit Placement(const std::vector<Value>& values)
      : is_kept(values.size()),
        values_(values),
        family_(values.size()),
        level_(values.size()),
        follows_total_(values.size()),
        can_wait_(values.size(), true) {
    find_what_is_used();
    find_levels();
    delay_totals();
    find_levels();
    place_totals();
    place_kept_values();
    std::ranges::stable_sort(drafts, {}, &Draft::level);
  }

 private:
  struct Slot {
    int draft;
    bool is_epilogue;
  };

  bool is_total(int index) const { return values_[index].kind == Value::Kind::kTotal; }
  int family(int index) {
    while (family_[index] != index) index = family_[index] = family_[family_[index]];
    return index;
  }
  std::pair<int, Dims> reduction_of(int total) {
    return {family(values_[total].operands[0]), values_[total].shape};
  }

  void find_what_is_used() {
    std::iota(family_.begin(), family_.end(), 0);
    std::vector<bool> is_used(values_.size());
    for (auto index = static_cast<int>(values_.size()); index-- > 0;) {
      const Value& value = values_[index];
      if (value.variable >= 0 || value.output >= 0) is_kept[index] = is_used[index] = true;
      if (!is_used[index]) continue;
      used_.push_back(index);
      for (int operand : value.operands) {
        const Value& other = values_[operand];
        is_used[operand] = true;
        if (waits_for(value, other)) is_kept[operand] = true;
        bool is_alike = value.is_computed() && other.shape == value.shape;
        if (is_alike && !other.is_constant()) family_[family(operand)] = family(index);
        if (!is_alike || !can_wait_[index]) can_wait_[operand] = false;
      }
    }
    std::ranges::reverse(used_);
  }

  void find_levels() {
    for (int index : used_) {
      const Value& value = values_[index];
      for (int operand : value.operands) {
        bool waits =
            waits_for(value, values_[operand]) || (is_total(index) && follows_total_[operand]);
        level_[index] = std::max(level_[index], level_[operand] + waits);
      }
      follows_total_[index] =
          is_total(index) ||
          (value.is_computed() && std::ranges::any_of(value.operands, [&](int operand) {
             return follows_total_[operand] && level_[operand] == level_[index];
           }));
    }
  }

  // A total that nothing waits for, such as a weight's gradient, goes with the last of its kind.
  void delay_totals() {
    std::map<std::pair<int, Dims>, int> last;
    auto totals = used_ | std::views::filter([&](int index) { return is_total(index); });
    for (int total : totals)
      last[reduction_of(total)] = std::max(last[reduction_of(total)], level_[total]);
    for (int total : totals) {
      if (can_wait_[total]) level_[total] = last[reduction_of(total)];
    }
  }

  int add_draft(int value, int level) {
    drafts.push_back({level, values_[value].shape});
    int draft = static_cast<int>(drafts.size()) - 1;
    slots_[family(value)].emplace(level, Slot{draft, false});
    return draft;
  }

  // What follows from several totals goes in the epilogue of the last.
  void place_totals() {
    std::map<std::pair<int, std::pair<int, Dims>>, int> by_reduction;
    std::vector<int> last_draft(values_.size(), -1);
    for (int index : used_) {
      if (!follows_total_[index]) continue;
      int& draft = last_draft[index];
      if (is_total(index)) {
        auto [entry, is_new] = by_reduction.try_emplace({level_[index], reduction_of(index)});
        if (is_new) entry->second = add_draft(values_[index].operands[0], level_[index]);
        drafts[draft = entry->second].body.push_back(index);
        slots_[family(index)].emplace(level_[index], Slot{draft, true});
        continue;
      }
      for (int operand : values_[index].operands) {
        if (level_[operand] == level_[index]) draft = std::max(draft, last_draft[operand]);
      }
      if (is_kept[index]) drafts[draft].epilogue.push_back(index);
    }
  }

  // Each joins the first stage of its family that is neither too early nor too late.
  void place_kept_values() {
    std::vector<int> deadline(values_.size(), INT32_MAX), kept;
    for (int index : used_) {
      if (is_kept[index] && !follows_total_[index]) kept.push_back(index);
      for (int operand : values_[index].operands) {
        if (!waits_for(values_[index], values_[operand])) continue;
        deadline[operand] = std::min(deadline[operand], level_[index] - 1);
      }
    }
    std::ranges::stable_sort(kept, std::greater(), [&](int index) { return level_[index]; });
    for (int index : kept) {
      const auto& slots = slots_[family(index)];
      auto found = slots.lower_bound(level_[index]);
      bool fits = found != slots.end() && found->first <= deadline[index];
      Slot slot = fits ? found->second : Slot{add_draft(index, level_[index]), false};
      Draft& draft = drafts[slot.draft];
      (slot.is_epilogue ? draft.epilogue : draft.body).push_back(index);
    }
  }

  const std::vector<Value>& values_;
  std::vector<int> used_, family_, level_;
  std::vector<bool> follows_total_;                // At its own level.
  std::vector<bool> can_wait_;                     // All that follows from it has its shape.
  std::map<int, std::multimap<int, Slot>> slots_;  // By family and level.
};

}  // namespace

Stages place_values(const std::vector<Value>& values) {
  Placement placement(values);
  Stages stages{{}, std::move(placement.is_kept)};
  for (Placement::Draft& draft : placement.drafts) {
    stages.all.push_back(
        {std::move(draft.shape), std::move(draft.body), std::move(draft.epilogue)});
  }
  return stages;
}

}  // namespace tfdml::fusion
