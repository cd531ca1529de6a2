#pragma once

#include "fusion/program/values.h"
#include "runtime/device.h"
#include "tf/messages/attributes.h"

namespace tfdml::fusion {

// Has other threads compile the kernels that a fused op will need for inputs like these: its
// variables and its tensors, whose addresses do not matter. Its sizes are constants.
void rehearse_fused_op(Device& device, Attributes attributes, std::vector<View> inputs);

}  // namespace tfdml::fusion
