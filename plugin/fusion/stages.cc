#include "fusion/stages.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "fusion/min_cut.h"

namespace tfdml::fusion {
namespace {

// Whether the operand must be whole in memory before its user can begin.
bool waits_for(const Value& user, const Value& operand) {
  return operand.is_computed() && user.kind != Value::Kind::kTotal &&
         (!user.is_computed() || user.shape != operand.shape);
}

// Gives a stage to each value that must be stored or folded.
//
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
        if (is_alike && other.kind != Value::Kind::kConstant)
          family_[family(operand)] = family(index);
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

// Works out what else each stage must compute.
class Completion {
 public:
  Completion(std::vector<Value>& values, std::vector<bool>& is_kept)
      : values_(values), is_kept_(is_kept), is_done_(values.size()), is_stored_(is_kept) {}

  // The values `at_hand` need no reading.
  std::vector<int> complete(std::vector<int> roots, const std::set<int>& at_hand = {}) {
    std::erase_if(roots, [&](int root) { return is_done_[root]; });
    // The last first and depth first, so that few values wait at a time.
    std::ranges::sort(roots, std::greater());
    candidates_.clear();
    number_of_.clear();
    std::vector<int> wanted;
    for (int root : roots) wanted.push_back(consider(root, at_hand));
    computed_ = choose_what_to_compute(candidates_, wanted);
    order_.clear();
    versions_.clear();
    for (int root : roots) provide(root);
    for (int index : order_) is_done_[index] = true;
    return order_;
  }

  void mark_done(int index) { is_done_[index] = true; }

 private:
  bool is_alike(const Value& user, const Value& operand) const {
    return operand.kind != Value::Kind::kConstant &&
           (user.kind == Value::Kind::kTotal || operand.shape == user.shape);
  }

  int consider(int index, const std::set<int>& at_hand) {
    auto [entry, is_new] = number_of_.try_emplace(index, static_cast<int>(candidates_.size()));
    int number = entry->second;
    if (!is_new) return number;
    candidates_.emplace_back();
    const Value& value = values_[index];
    bool is_work = value.is_computed() || value.kind == Value::Kind::kTotal;
    Candidate candidate{.can_compute = is_work && !is_finished_total(value)};
    if (!is_work || is_done_[index]) {
      bool is_there = !is_work || is_stored_[index];
      candidate.cost = at_hand.contains(index)
                           ? 0
                           : static_cast<double>(size_of(value.dtype)) * (is_there ? 1 : 2);
    }
    for (int operand : value.operands) {
      if (candidate.can_compute && is_alike(value, values_[operand])) {
        candidate.operands.push_back(consider(operand, at_hand));
      }
    }
    candidates_[number] = std::move(candidate);
    return number;
  }

  bool is_finished_total(const Value& value) const {
    return value.is_computed() && values_[value.operands[0]].kind == Value::Kind::kTotal;
  }

  // The value that this stage uses for it.
  int provide(int index) {
    if (auto found = versions_.find(index); found != versions_.end()) return found->second;
    auto number = number_of_.find(index);
    if (number == number_of_.end() || !computed_[number->second]) {
      is_stored_[index] = true;
      return index;
    }
    Value value = values_[index];
    for (int& operand : value.operands) {
      if (is_alike(value, values_[operand])) operand = provide(operand);
    }
    int version = index;
    if (is_done_[index]) {
      version = static_cast<int>(values_.size());
      values_.push_back({value.kind, value.dtype, value.shape, value.operands, value.operation});
      for (std::vector<bool>* flags : {&is_kept_, &is_done_, &is_stored_}) flags->push_back(false);
    } else {
      values_[index] = std::move(value);
    }
    order_.push_back(version);
    return versions_[index] = version;
  }

  std::vector<Value>& values_;
  std::vector<bool>& is_kept_;
  std::vector<bool> is_done_, is_stored_;

  // Of the stage in hand.
  std::vector<Candidate> candidates_;
  std::map<int, int> number_of_, versions_;
  std::vector<bool> computed_;
  std::vector<int> order_;
};

}  // namespace

Stages plan_stages(std::vector<Value>& values) {
  Placement placement(values);
  Stages stages{{}, std::move(placement.is_kept)};
  Completion completion(values, stages.is_kept);
  for (const Placement::Draft& draft : placement.drafts) {
    Stage stage{draft.shape, completion.complete(draft.body)};
    std::set<int> finished;
    for (int index : stage.body) {
      if (values[index].kind != Value::Kind::kTotal) continue;
      finished.insert(values[index].finished);
      completion.mark_done(values[index].finished);
    }
    stage.epilogue = completion.complete(draft.epilogue, finished);
    if (!stage.body.empty()) stages.all.push_back(std::move(stage));
  }
  return stages;
}

}  // namespace tfdml::fusion
