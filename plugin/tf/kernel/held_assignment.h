// Where TensorFlow's own AssignVariableOp must serve, it would assign a value that a fault earlier
// in the step has spoiled. This op goes before it, and gives it the variable's old value then.
#pragma once

#include "tf/kernel/kernels.h"

namespace tfdml {

inline constexpr const char* kValueToAssign = "_DmlValueToAssign";

void register_value_to_assign(const std::vector<TypeChoice>& choices);

}  // namespace tfdml
