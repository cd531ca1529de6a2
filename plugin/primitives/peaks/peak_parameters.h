// The shader that measures a device's arithmetic.
#pragma once

#include "shaders/types.h"

namespace tfdml {

// Twelve chains hide an instruction's latency, and still fit any processor's registers.
static const uint32_t kPeakChains = 12, kPeakUnrolled = 16;

struct PeakParameters {
  uint steps;
  float factor;
};

}  // namespace tfdml
