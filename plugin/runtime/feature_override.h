// Lets a test pass a device off as another, so that the plans for other cards run on it.
#pragma once

#include <string>

#include "hal/features.h"

namespace tfdml {

// It takes features away, and changes what a device is, but can add nothing.
struct alignas(8) FeatureOverride {
  bool no_sixteen_bit = false, no_subgroups = false, no_matrices = false, no_integer_dot = false;
  bool no_float64 = false, no_compiler = false;
  bool hardware = false;
  hal::Vendor vendor = hal::Vendor::kOther;  // Which leaves it as it is.

  // Words with commas between them: the flags above, `bare` for the first five, or a vendor, which
  // implies `hardware`.
  static FeatureOverride parse(const std::string& words);
  hal::Features applied_to(hal::Features features) const;
};

}  // namespace tfdml
