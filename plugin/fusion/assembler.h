#pragma once

#include <vector>

#include "fusion/schedule.h"

namespace tfdml::fusion {

// Computes the values of `order` in that order, in as few passes as their shapes and the
// interpreter's limits allow. Those that are `needed`, or that a later pass reads, are stored.
std::vector<Schedule::Pass> assemble(const std::vector<Value>& values,
                                     const std::vector<int>& order,
                                     const std::vector<bool>& needed);

}  // namespace tfdml::fusion
