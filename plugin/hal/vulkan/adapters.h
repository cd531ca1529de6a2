#pragma once

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

// As Backend::enumerate(). An adapter's handle is its place in `handles`.
std::vector<Adapter> describe_adapters(std::span<const VkPhysicalDevice> handles);

}  // namespace tfdml::hal::vulkan
