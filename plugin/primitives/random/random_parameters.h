// Random numbers.
#pragma once

#include "shaders/types.h"

namespace tfdml {

struct RandomParameters {
  uint count;
  uint first_thread;  // Where the target is a later part of the result.
};

struct RejectionParameters {
  Divisor settings;
  uint samples;  // Of each.
};

struct RandomIntegerParameters {
  uint4 range;  // The first value and how many there are, 64 bits each. None keeps every bit.
  uint count;
  uint first_thread;
};

}  // namespace tfdml
