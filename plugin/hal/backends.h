// The entry point of each back end.
#pragma once

#include "hal/device.h"

namespace tfdml::hal {

std::unique_ptr<Backend> load_vulkan(bool debug);
std::unique_ptr<Backend> load_d3d12(bool debug);

}  // namespace tfdml::hal
