#pragma once

#include <vector>

#include "hal/device.h"

namespace tfdml::hal::vulkan {

// The SPIR-V module of a generated kernel.
std::vector<uint32_t> link(const Shader& shader);

}  // namespace tfdml::hal::vulkan
