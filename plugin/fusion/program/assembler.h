#pragma once

#include <vector>

#include "fusion/program/schedule.h"
#include "fusion/program/stages.h"

namespace tfdml::fusion {

// Computes each stage in as few passes as a kernel's bindings allow. The values that are kept,
// or that another pass reads, are stored.
std::vector<Schedule::Pass> assemble(const std::vector<Value>& values, const Stages& stages);

}  // namespace tfdml::fusion
