// Follows the errors that only a shader can see, such as an index out of range, without waiting.
//
// The checks of one step report in one word on the device: its verdict. Until a download brings
// that word back, all that the step goes on to write is in doubt, and so is all that is computed
// from that. If the verdict is a fault, those tensors are spoiled: any use of one raises. Variables
// are never spoiled, as a shader that writes to one reads the verdict first, and holds back.
//
// This is the bookkeeping. Device gives the commands, and serialises all calls.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/callers.h"
#include "runtime/commands/hazards.h"

namespace tfdml {

// Names a kind of invalid data.
using Fault = uint32_t;
inline constexpr Fault kNoFault = 0;

struct Verdict {
  // Once it is being fetched, it takes no more checks. Once it is known, its slot is another's.
  enum State { kOpen, kFetching, kPassed, kFailed };

  uint32_t slot = 0;
  State state = kOpen;
  Fault fault = kNoFault;
  Caller owner = kNobody;
  bool is_awaited = false;  // Its kernel waits, and deals with a fault itself.
  bool is_owed = false;     // A fault has yet to be raised.
  bool was_raised = false;  // Or an earlier one of its owner's was, since it was opened.
  bool guards_update = false;
  std::vector<std::shared_ptr<Verdict>> inherited;
};

// The commands that one call of a kernel gives on this thread, for as long as this lives.
class Work {
 public:
  Work() : Work(std::nullopt, kNobody) {}
  // Where nobody could be told of a fault later, the kernel must wait for its checks.
  Work(std::optional<int64_t> step, Caller owner);
  Work(const Work&) = delete;
  ~Work();

  static Work* current();
  void protect(Region variable) { variables_.push_back(variable); }
  bool writes_variable(std::span<const Access> accesses) const;
  bool awaits_checks() const { return !awaited_.empty(); }
  // Whether they found a fault. They must have been fetched.
  bool take_awaited_fault();

 private:
  friend class Verdicts;

  bool is_variable(Region region) const;

  const std::optional<int64_t> step_;
  const Caller owner_;
  std::vector<Region> variables_;
  std::shared_ptr<Verdict> verdict_, own_;
  std::vector<std::shared_ptr<Verdict>> awaited_;
  Work* const outer_;
};

class Verdicts {
 public:
  static constexpr uint32_t kSlots = 1024;
  using Fetch = std::vector<std::shared_ptr<Verdict>>;

  Verdicts();
  Fault declare(const std::string& message);

  // Whether a download would have any verdict to bring back.
  bool any_pending() const { return !pending_.empty(); }
  bool is_full() const { return free_slots_.empty(); }
  // Any thread may ask this at any time. False means that there is nothing to end or to take.
  bool is_busy() const { return is_busy_; }

  // Whether a command with these accesses would be in doubt. Throws if it is known to be spoiled.
  bool is_in_doubt(const Work& work, std::span<const Access> accesses);
  // Has the free slots that may hold a fault set to zero on the device.
  void clean_slots(const std::function<void(uint32_t first, uint32_t count)>& zero);
  // Gives it one verdict, which covers its work so far and all that it touches, or null if there is
  // no doubt. There must be a free slot, and it must be clean.
  Verdict* weigh(Work& work, std::span<const Access> accesses, bool checks,
                 const std::function<void(uint32_t from, uint32_t to)>& inherit);
  void mark(const Work& work, std::span<const Access> accesses);
  void forget(Region freed);
  void raise_if_spoiled(Region region);

  Fetch begin_fetch();
  // `words` has every slot.
  void end_fetch(const Fetch& fetch, std::span<const Fault> words);

  void end_steps(Caller caller);
  // An error that the caller, or anybody if that is kNobody, has yet to be told of. Unless `any`,
  // one that a live tensor will raise is left to that, provided that no update was held back.
  std::optional<std::string> take_error(Caller caller, bool any);
  // The program has met an exception, and on the CPU would not have run the steps since.
  void forgive(Caller caller);

 private:
  using Sources = std::vector<std::shared_ptr<Verdict>>;
  struct Mark {
    Address end;
    std::shared_ptr<Verdict> verdict;
  };

  Sources sources_of(const Work& work, std::span<const Access> accesses);
  void note(const std::shared_ptr<Verdict>& verdict, Sources& sources);
  std::map<Address, Mark>::iterator first_mark_in(Region region);
  std::shared_ptr<Verdict> open(Caller owner);
  std::string deliver(std::shared_ptr<Verdict> failed);
  void update_busy() { is_busy_ = !steps_.empty() || !owed_.empty(); }

  std::unordered_map<std::string, Fault> faults_;
  std::vector<const std::string*> messages_;
  std::vector<uint32_t> free_slots_;
  std::vector<std::pair<uint32_t, uint32_t>> dirty_slots_{{0, kSlots}};
  std::vector<std::shared_ptr<Verdict>> pending_, owed_;
  std::unordered_map<int64_t, std::shared_ptr<Verdict>> steps_;
  std::map<Address, Mark> marks_;  // Disjoint, by beginning. None has passed.
  std::atomic<bool> is_busy_ = false;
};

}  // namespace tfdml
