// Gives a stage to each value of a fused op that must be stored or folded.
#pragma once

#include "fusion/program/stages.h"

namespace tfdml::fusion {

// The stages hold only those values, in no order.
Stages place_values(const std::vector<Value>& values);

}  // namespace tfdml::fusion
