#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kSweepGroupSize = 256;
static const uint32_t kMostSweepWords = 1024;

// Sizes, strides and constants, in the order that the generated code came to need them.
struct SweepParameters {
  uint4 words[kMostSweepWords / 4];
};

}  // namespace tfdml
