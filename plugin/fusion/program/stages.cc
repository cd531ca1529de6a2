#include "fusion/program/stages.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "fusion/program/min_cut.h"
#include "fusion/program/placement.h"

namespace tfdml::fusion {
namespace {

// What a pass is planned to read, which leaves bindings for what it writes.
constexpr size_t kMostRead = 10;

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

  // Roots that need more tensors than a pass can read go in separate stages. These may compute what
  // they share twice, where the pieces of one stage would have to store it.
  std::vector<std::vector<int>> split(const std::vector<int>& roots) const {
    std::vector<std::vector<int>> parts;
    std::vector<std::set<int>> reads;
    for (int root : roots) {
      std::set<int> own = read_by(root);
      auto fits = [&](const std::set<int>& others) {
        size_t added = std::ranges::count_if(own, [&](int each) { return !others.contains(each); });
        return added == 0 || others.size() + added <= kMostRead || own.size() > kMostRead;
      };
      size_t part = std::ranges::find_if(reads, fits) - reads.begin();
      parts.resize(std::max(parts.size(), part + 1));
      reads.resize(parts.size());
      parts[part].push_back(root);
      reads[part].merge(own);
    }
    return parts;
  }

  void mark_done(int index) { is_done_[index] = true; }

 private:
  bool is_alike(const Value& user, const Value& operand) const {
    return !operand.is_constant() &&
           (user.kind == Value::Kind::kTotal || operand.shape == user.shape);
  }

  // An estimate, as the cut is yet to be made.
  std::set<int> read_by(int root) const {
    std::set<int> seen, reads;
    for (std::vector<int> pending{root}; !pending.empty();) {
      const Value& value = values_[pending.back()];
      pending.pop_back();
      for (int operand : value.operands) {
        const Value& other = values_[operand];
        if (other.is_constant() || !seen.insert(operand).second) continue;
        if (other.is_computed() && is_alike(value, other) &&
            !(is_done_[operand] && is_stored_[operand])) {
          pending.push_back(operand);
        } else {
          reads.insert(operand);
        }
      }
    }
    return reads;
  }

  int consider(int index, const std::set<int>& at_hand) {
    auto [entry, is_new] = number_of_.try_emplace(index, static_cast<int>(candidates_.size()));
    int number = entry->second;
    if (!is_new) return number;
    candidates_.emplace_back();
    const Value& value = values_[index];
    bool is_work = value.is_computed() || value.kind == Value::Kind::kTotal;
    Candidate candidate{.can_compute = is_work && !is_finished_total(value) &&
                                       !(is_done_[index] && takes_sums(value))};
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

  bool takes_sums(const Value& value) const {
    return value.is_computed() && values_[value.operands[0]].kind == Value::Kind::kProduct;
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
      values_.push_back(
          {value.kind, value.dtype, value.shape, value.operands, value.formula, value.is_checked});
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

// A product's writer can sum down the columns of its result, and do no other total. Before a stage
// that has any, it gets one of its own, which computes all that there is to fold or to keep. Later
// stages then choose what of that is stored.
void give_the_writer_a_stage(const std::vector<Value>& values, std::vector<Stage>& drafts) {
  std::vector<bool> is_from_product(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    const Value& value = values[index];
    is_from_product[index] = value.kind == Value::Kind::kProduct ||
                             std::ranges::any_of(value.operands, [&](int operand) {
                               return bool{is_from_product[operand]};
                             });
  }
  auto first = std::ranges::find_if(drafts, [&](const Stage& draft) {
    return std::ranges::any_of(draft.body, [&](int root) { return bool{is_from_product[root]}; });
  });
  if (first == drafts.end()) return;
  Stage own{first->shape};
  bool suits_writer = true;
  for (int root : first->body) {
    const Value& value = values[root];
    bool is_total = value.kind == Value::Kind::kTotal;
    if (is_from_product[root]) own.body.push_back(is_total ? value.operands[0] : root);
    bool is_of_columns = !value.shape.empty() && value.shape.size() < own.shape.size() &&
                         std::equal(value.shape.rbegin(), value.shape.rend(), own.shape.rbegin());
    suits_writer &=
        !is_total || (is_of_columns && value.fold == Fold::kSum && value.dtype == DType::kFloat32);
  }
  if (!suits_writer) drafts.insert(first, std::move(own));
}

}  // namespace

Stages plan_stages(std::vector<Value>& values) {
  auto is_total = [&](int index) { return values[index].kind == Value::Kind::kTotal; };
  Stages stages = place_values(values);
  give_the_writer_a_stage(values, stages.all);
  Completion completion(values, stages.is_kept);
  for (const Stage& draft : std::exchange(stages.all, {})) {
    auto totals_left = std::ranges::count_if(draft.body, is_total);
    for (const std::vector<int>& roots : completion.split(draft.body)) {
      Stage stage{draft.shape, completion.complete(roots)};
      std::set<int> finished;
      for (int index : roots) {
        if (is_total(index)) finished.insert(values[index].finished);
      }
      for (int index : finished) completion.mark_done(index);
      if (!finished.empty() && (totals_left -= std::ssize(finished)) == 0) {
        stage.epilogue = completion.complete(draft.epilogue, finished);
      }
      if (!stage.body.empty()) stages.all.push_back(std::move(stage));
    }
  }
  return stages;
}

}  // namespace tfdml::fusion
