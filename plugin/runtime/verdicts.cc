#include "runtime/verdicts.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace tfdml {
namespace {

thread_local Work* current_work = nullptr;

bool covers(const Verdict& heir, const std::shared_ptr<Verdict>& source) {
  return &heir == source.get() || std::ranges::count(heir.inherited, source) > 0;
}

}  // namespace

Work::Work(std::optional<int64_t> step, Caller owner)
    : step_(step), owner_(owner), outer_(std::exchange(current_work, this)) {}
Work::~Work() { current_work = outer_; }
Work* Work::current() { return current_work; }

bool Work::is_variable(Region region) const {
  return std::ranges::any_of(variables_, [&](Region variable) {
    return variable.begin < region.end && region.begin < variable.end;
  });
}

bool Work::writes_variable(std::span<const Access> accesses) const {
  return std::ranges::any_of(
      accesses, [&](const Access& access) { return access.writes && is_variable(access.region); });
}

bool Work::take_awaited_fault() {
  return std::ranges::any_of(std::exchange(awaited_, {}),
                             [](const auto& verdict) { return verdict->fault != kNoFault; });
}

Verdicts::Verdicts() : free_slots_(kSlots) {
  std::iota(free_slots_.rbegin(), free_slots_.rend(), 0);
}

Fault Verdicts::declare(const std::string& message) {
  auto [entry, is_new] = faults_.try_emplace(message, static_cast<Fault>(messages_.size() + 1));
  if (is_new) messages_.push_back(&entry->first);
  return entry->second;
}

std::map<Address, Verdicts::Mark>::iterator Verdicts::first_mark_in(Region region) {
  auto mark = marks_.upper_bound(region.begin);
  if (mark != marks_.begin() && std::prev(mark)->second.end > region.begin) --mark;
  return mark;
}

void Verdicts::note(const std::shared_ptr<Verdict>& verdict, Sources& sources) {
  if (!verdict || verdict->state == Verdict::kPassed) return;
  if (verdict->state == Verdict::kFailed) {
    throw Error(ErrorCode::kInvalidArgument, deliver(verdict));
  }
  if (std::ranges::any_of(sources, [&](const auto& each) { return covers(*each, verdict); }))
    return;
  std::erase_if(sources, [&](const auto& each) { return covers(*verdict, each); });
  sources.push_back(verdict);
}

// What is written counts too, as a write may change only a part of it.
Verdicts::Sources Verdicts::sources_of(const Work& work, std::span<const Access> accesses) {
  Sources sources;
  if (auto step = work.step_ ? steps_.find(*work.step_) : steps_.end(); step != steps_.end()) {
    note(step->second, sources);
  }
  note(work.verdict_, sources);
  if (marks_.empty()) return sources;
  for (auto [region, writes] : accesses) {
    for (auto at = first_mark_in(region); at != marks_.end() && at->first < region.end; ++at) {
      note(at->second.verdict, sources);
    }
  }
  return sources;
}

bool Verdicts::is_in_doubt(const Work& work, std::span<const Access> accesses) {
  return !sources_of(work, accesses).empty();
}

void Verdicts::raise_if_spoiled(Region region) {
  Access access{region};
  if (!marks_.empty()) sources_of(Work(), {&access, 1});
}

std::shared_ptr<Verdict> Verdicts::open(Caller owner) {
  auto& verdict = pending_.emplace_back(std::make_shared<Verdict>());
  verdict->slot = free_slots_.back();
  verdict->owner = owner;
  free_slots_.pop_back();
  return verdict;
}

void Verdicts::clean_slots(const std::function<void(uint32_t first, uint32_t count)>& zero) {
  for (; !dirty_slots_.empty(); dirty_slots_.pop_back()) {
    zero(dirty_slots_.back().first, dirty_slots_.back().second);
  }
}

Verdict* Verdicts::weigh(Work& work, std::span<const Access> accesses, bool checks,
                         const std::function<void(uint32_t from, uint32_t to)>& inherit) {
  Sources sources = sources_of(work, accesses);
  if (!checks && sources.size() <= 1) {
    work.verdict_ = sources.empty() ? nullptr : sources[0];
    return work.verdict_.get();
  }
  bool is_shared = work.step_ && work.owner_ != kNobody;
  std::shared_ptr<Verdict>& own = is_shared ? steps_[*work.step_] : work.own_;
  if (!own || own->state != Verdict::kOpen) {
    own = open(is_shared || sources.empty() ? work.owner_ : sources[0]->owner);
  }
  if (checks && is_shared) own->is_owed = !own->was_raised;
  if (checks && !is_shared) {
    own->is_awaited = true;
    work.awaited_.push_back(own);
  }
  update_busy();
  work.verdict_ = own;
  for (const auto& source : sources) {
    if (covers(*own, source)) continue;
    inherit(source->slot, own->slot);
    own->inherited.push_back(source);
  }
  return own.get();
}

void Verdicts::mark(const Work& work, std::span<const Access> accesses) {
  if (!work.verdict_) return;
  for (auto [region, writes] : accesses) {
    if (!writes || work.is_variable(region)) continue;
    forget(region);
    marks_[region.begin] = {region.end, work.verdict_};
  }
}

void Verdicts::forget(Region freed) {
  auto at = first_mark_in(freed);
  while (at != marks_.end() && at->first < freed.end) {
    auto [begin, mark] = *at;
    at = marks_.erase(at);
    if (begin < freed.begin) marks_[begin] = {freed.begin, mark.verdict};
    if (mark.end > freed.end) at = marks_.emplace(freed.end, mark).first;
  }
}

Verdicts::Fetch Verdicts::begin_fetch() {
  for (const auto& verdict : pending_) verdict->state = Verdict::kFetching;
  return pending_;
}

void Verdicts::end_fetch(const Fetch& fetch, std::span<const Fault> words) {
  // Heirs first, as a held-back update is owed for by the verdict that had the check.
  for (auto each = fetch.rbegin(); each != fetch.rend(); ++each) {
    Verdict& verdict = **each;
    verdict.fault = words[verdict.slot];
    bool spoils = verdict.fault != kNoFault && !verdict.is_awaited;
    verdict.state = spoils ? Verdict::kFailed : Verdict::kPassed;
    for (const auto& source : std::exchange(verdict.inherited, {})) {
      source->guards_update |= verdict.guards_update;
    }
    free_slots_.push_back(verdict.slot);
    if (verdict.fault != kNoFault) dirty_slots_.emplace_back(verdict.slot, 1);
  }
  for (const auto& verdict : fetch) {
    if (verdict->state == Verdict::kFailed && verdict->is_owed) owed_.push_back(verdict);
  }
  std::erase_if(pending_, [](const auto& each) { return each->state >= Verdict::kPassed; });
  std::erase_if(steps_, [](const auto& each) { return each.second->state == Verdict::kPassed; });
  std::erase_if(marks_,
                [](const auto& each) { return each.second.verdict->state == Verdict::kPassed; });
  update_busy();
}

void Verdicts::end_steps(Caller caller) {
  std::erase_if(steps_, [&](const auto& step) { return step.second->owner == caller; });
  update_busy();
}

std::string Verdicts::deliver(std::shared_ptr<Verdict> failed) {
  // A second use of a spoiled tensor says nothing about the steps since the first.
  if (!std::exchange(failed->was_raised, true)) forgive(failed->owner);
  return concat(*messages_.at(failed->fault - 1),
                ". The GPU reports this late, so an op named here may not be the one at fault; "
                "tf.config.run_functions_eagerly(True) stops at it");
}

std::optional<std::string> Verdicts::take_error(Caller caller, bool any) {
  auto is_due = [&](const std::shared_ptr<Verdict>& verdict) {
    auto carries = [&](const auto& mark) { return mark.second.verdict == verdict; };
    return (caller == kNobody || verdict->owner == caller) &&
           (any || verdict->guards_update || std::ranges::none_of(marks_, carries));
  };
  auto due = std::ranges::find_if(owed_, is_due);
  return due == owed_.end() ? std::nullopt : std::optional(deliver(*due));
}

void Verdicts::forgive(Caller caller) {
  for (const auto* list : {&pending_, &owed_}) {
    for (const auto& verdict : *list) {
      if (verdict->owner != caller) continue;
      verdict->is_owed = false;
      verdict->was_raised = true;
    }
  }
  std::erase_if(owed_, [](const auto& verdict) { return !verdict->is_owed; });
  update_busy();
}

}  // namespace tfdml
