// Finds the fastest way to do something on the user's own device, by timing its first few uses.
// Every candidate gives a right result, so a trial wastes nothing but a wait for the device.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/device.h"

namespace tfdml {

// Calls `run` once, with one of the candidates from 0 up to `candidates`. The first is the best
// guess, and is all that small work gets. `problem` is any list of numbers that tells one problem
// from another.
void run_tuned(Device& device, std::vector<int64_t> problem, double work, int candidates,
               const std::function<void(int candidate)>& run);

// Says that the candidate now running did more than it usually will, so its time is not to count.
void discard_timing();

// While this answers true, only first candidates are taken, so results repeat bit for bit.
void set_determinism_probe(bool (*is_required)());
bool is_determinism_required();

}  // namespace tfdml
