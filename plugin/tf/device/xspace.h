#pragma once

#include <string>
#include <vector>

#include "runtime/commands/trace.h"

namespace tfdml {

// A serialised XSpace, the profile format of TensorFlow and TensorBoard.
std::string to_xspace(const std::vector<trace::Command>& commands);

}  // namespace tfdml
