// Random numbers.
#pragma once

#include "shaders/types.h"

namespace tfdml {

struct RandomParameters {
  uint count;
};

struct RandomIntegerParameters {
  uint4 range;  // The first value and how many there are, 64 bits each. None keeps every bit.
  uint count;
};

}  // namespace tfdml
