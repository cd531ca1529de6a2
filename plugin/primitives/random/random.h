// Philox random numbers, equal to the CPU's for the same key and counter.
#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// Views of one and two uint64.
struct PhiloxState {
  View key, counter;
};

enum class Distribution { kUniform, kNormal, kTruncatedNormal };

// A `size` of zero is every value of the dtype.
struct IntegerRange {
  uint64_t first = 0, size = 0;
};

// From two int32 or int64 seeds.
void seed_philox(Device& device, const View& seeds, const PhiloxState& state);
void sample(Device& device, Distribution distribution, const PhiloxState& state,
            const View& output);
// Of the gamma or the Poisson distribution. `settings` are its dense shapes or rates, and the last
// axes of the dense output, which has their dtype.
void sample_by_rejection(Device& device, bool is_gamma, const PhiloxState& state,
                         const View& settings, const View& output);
// Of any 32-bit or 64-bit integer dtype.
void sample_integers(Device& device, IntegerRange range, const PhiloxState& state,
                     const View& output);

}  // namespace tfdml
