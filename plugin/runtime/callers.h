// Which of the program's threads are inside a call of a function or a session. TensorFlow runs a
// graph's kernels on threads of its own, and does not tell them who is waiting. Python does.
#pragma once

#include <cstdint>

namespace tfdml {

// A thread's number, which no later thread gets.
using Caller = uint64_t;
inline constexpr Caller kNobody = 0;

Caller this_caller();
// Neither counts, so an interrupt that skips one is made good by the next call.
void enter_call();
void leave_call();
// Nobody, unless exactly one thread is in a call.
Caller sole_caller();

}  // namespace tfdml
