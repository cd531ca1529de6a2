// Remembers which of a driver's abilities have passed a trial.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/commands/plan.h"

namespace tfdml {

class Trust {
 public:
  explicit Trust(size_t abilities) : states_(abilities) {}

  // Calls `passes` at the first use of an ability. Meanwhile other threads wait, and this one is
  // told not to trust it, so that the trial can get the right answer in the ordinary way.
  template <class Trial>
  bool holds(size_t ability, Trial passes) {
    std::atomic<State>& state = states_[ability];
    if (state == State::kTrusted) return true;
    std::lock_guard lock(mutex_);
    if (state == State::kUnknown) {
      refuse_to_be_planned(true);
      state = State::kRefused;
      try {
        if (passes()) state = State::kTrusted;
        if (state == State::kRefused) ++Plan::epoch;
      } catch (...) {
        state = State::kUnknown;
        throw;
      }
    }
    return state == State::kTrusted;
  }

 private:
  enum class State { kUnknown, kRefused, kTrusted };

  std::recursive_mutex mutex_;
  std::vector<std::atomic<State>> states_;
};

}  // namespace tfdml
