// Reads an adapter's optional features, and opens it with them.
#pragma once

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

// The adapter has Vulkan 1.2 or later.
Features read_features(VkInstance instance, VkPhysicalDevice adapter, bool asks_for_matrices);
VkDevice create_device(VkPhysicalDevice adapter, const Features& features, uint32_t queue_family,
                       bool reports_faults);

}  // namespace tfdml::hal::vulkan
