// The checks that a step has not yet waited for.
//
// A kernel that finds its data invalid must raise that before anything can be noticed of what
// follows it. Alone, it waits for the GPU to know. In a graph, rewrites/deferred_checks.cc lets it
// go on, and puts an op that waits before each result, update and effect that it leads to.
#pragma once

#include "tf/kernel/context.h"

namespace tfdml {

// The attribute of a node that may go on.
inline constexpr const char* kDefersCheck = "_dml_defers_check";

// Keeps what the CPU's kernel would need to word the error.
void defer_check(Context& context, std::shared_ptr<Check> check);
// Throws the error of the first that has failed, now and whenever it is called again.
void await_checks(int64_t step);

}  // namespace tfdml
