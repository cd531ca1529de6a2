// What every dispatch tells its shader, beside the shader's own parameters.
#pragma once

#include "shaders/types.h"

namespace tfdml {

static const uint32_t kMaxTensors = 16;
static const uint32_t kMaxBindings = kMaxTensors + 1;  // An error flag may follow the tensors.

struct Launch {
  uint32_t first_group;  // Added to the group id, so that any dispatch can be split.
  uint32_t fault_code;   // What the shader reports if it meets invalid data, or zero.
  uint32_t flag_offset;  // Bytes from its binding to the word that it reports in.
  uint32_t unused;
  uint4 offsets[kMaxTensors / 4];  // Bytes from each binding to its tensor.
};

}  // namespace tfdml
