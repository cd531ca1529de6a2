// Measures the most that a device can do, which is what the benchmarks compare with.
#pragma once

#include <functional>

#include "runtime/device.h"

namespace tfdml {

// The shortest time of some runs of `record`, from an idle device to an idle device.
double best_seconds(Device& device, int runs, const std::function<void()>& record);

double peak_gflops(Device& device);
// Bytes read and written by a plain copy of more memory than any cache holds.
double peak_gigabytes_per_second(Device& device);

}  // namespace tfdml
