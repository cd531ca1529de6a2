// What TF_DIRECTML_DEBUG turns on.
#pragma once

#include <string>

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

inline constexpr char kFaultExtension[] = "VK_EXT_device_fault";

// The validation layer, or nothing and a warning.
std::vector<const char*> debug_layers();
// Of a lost device that was opened with kFaultExtension.
std::string describe_fault(VkDevice device);

}  // namespace tfdml::hal::vulkan
