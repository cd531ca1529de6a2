#include "runtime/callers.h"

#include <atomic>
#include <utility>

namespace tfdml {
namespace {

// The count of those in a call is in the low bits, and the sum of their numbers above it.
constexpr int kCallCountBits = 20;
std::atomic<uint64_t> in_calls = 0;
thread_local bool is_in_call = false;

uint64_t own_term() { return this_caller() << kCallCountBits | 1; }

}  // namespace

Caller this_caller() {
  static std::atomic<Caller> newest = kNobody;
  thread_local Caller own = kNobody;
  if (own == kNobody) own = ++newest;
  return own;
}

void enter_call() {
  if (!std::exchange(is_in_call, true)) in_calls += own_term();
}

void leave_call() {
  if (std::exchange(is_in_call, false)) in_calls -= own_term();
}

Caller sole_caller() {
  uint64_t terms = in_calls;
  return terms % (uint64_t{1} << kCallCountBits) == 1 ? terms >> kCallCountBits : kNobody;
}

}  // namespace tfdml
