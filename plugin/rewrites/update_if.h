// The op that updates a variable only if conditions on the device hold.
#pragma once

namespace tfdml::rewrites {

// It takes a handle, a value of the variable's shape, and conditions. `update` names the op that it
// stands for, and `when` has the value that each condition must have.
inline constexpr const char* kUpdateIf = "_DmlUpdateIf";

// False if this TensorFlow does not let a plugin define ops.
bool register_update_if();

}  // namespace tfdml::rewrites
