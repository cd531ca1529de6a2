// What some work asks of a device, written down once so that it can be launched many times.
//
// While a thread makes a plan, memory and dispatches go into it, and the device sees nothing. Every
// tensor has a made-up address that names its slot, so a plan holds wherever the tensors then lie.
#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/commands/commands.h"

namespace tfdml {

// The work needs the device itself: its values, its clock, or a vendor's library.
struct Unplannable : std::exception {
  explicit Unplannable(bool for_now) : is_for_now(for_now) {}
  bool is_for_now;  // As while it is being tuned.
};

class Plan {
 public:
  struct Step {
    enum Kind { kAllocate, kFree, kUpload, kDispatch, kOutput, kCall };

    Kind kind;
    Address address = 0;
    uint64_t number = 0;                // Of bytes, of groups, or the planner's own for an output.
    std::vector<std::byte> bytes = {};  // Of an upload, or a dispatch's parameters.
    std::shared_ptr<Compiled> shader = {};
    std::vector<Binding> bindings = {};
    double work = 0;
    std::function<void(Address)> call = {};  // For what differs from one launch to the next.
  };

  // A rehearsal only wants the shaders, and takes the likeliest where a real plan would wait.
  explicit Plan(bool rehearsal = false) : is_rehearsal(rehearsal) {}

  // For the time that this thread makes it.
  class Making {
   public:
    explicit Making(Plan& plan) { current_ = &plan; }
    Making(const Making&) = delete;
    ~Making() { current_ = nullptr; }
  };
  static Plan* current() { return current_; }
  // Changes whenever the same work could get another plan.
  static inline std::atomic<int64_t> epoch = 0;

  Address new_slot() { return make_address(0, slots++, 0); }

  const bool is_rehearsal;
  uint32_t slots = 0;
  std::vector<Step> steps;

 private:
  static inline thread_local Plan* current_ = nullptr;
};

inline bool is_rehearsing() { return Plan::current() && Plan::current()->is_rehearsal; }

inline void refuse_to_be_planned(bool for_now = false) {
  if (Plan::current()) throw Unplannable(for_now);
}

}  // namespace tfdml
