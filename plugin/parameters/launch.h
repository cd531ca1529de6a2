// What every dispatch tells its shader, beside the shader's own parameters.
#pragma once

#include "parameters/types.h"

namespace tfdml {

static const uint32_t kMaxBindings = 16;

struct Launch {
  uint32_t first_group;             // Added to the group id, so that any dispatch can be split.
  uint32_t fault_code;              // What the shader reports if it meets invalid data.
  uint4 offsets[kMaxBindings / 4];  // Bytes from each binding to its tensor.
};

}  // namespace tfdml
