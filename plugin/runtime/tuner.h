// Finds the fastest way to do something on the user's own device, by timing its first few uses.
// Every way gives a right result, so a trial wastes nothing but a wait for the device.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/device.h"

namespace tfdml {

// Calls `run` once, with one of the ways from 0 up to `ways`. The first is the best guess, and is
// all that small work gets. `problem` is any list of numbers that tells one problem from another.
void run_tuned(Device& device, std::vector<int64_t> problem, double work, int ways,
               const std::function<void(int way)>& run);

// While this answers true, only first ways are taken, so results repeat bit for bit.
void set_determinism_probe(bool (*is_required)());

}  // namespace tfdml
