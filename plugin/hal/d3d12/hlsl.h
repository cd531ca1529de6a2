#pragma once

#include <string>

#include "hal/device.h"

namespace tfdml::hal::d3d12 {

// The text of a generated kernel.
std::string write_hlsl(const Shader& shader);

}  // namespace tfdml::hal::d3d12
