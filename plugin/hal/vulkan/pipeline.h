// Turns shaders into pipelines.
#pragma once

#include "hal/vulkan/api.h"

namespace tfdml::hal::vulkan {

struct VulkanPipeline : Pipeline {
  explicit VulkanPipeline(VkDevice device) : handle(device) {}
  Owned<VkPipeline, vkDestroyPipeline> handle;
};

class Compiler {
 public:
  Compiler(VkPhysicalDevice adapter, VkDevice device, const Features& features);

  std::unique_ptr<VulkanPipeline> compile(const Shader& shader, VkPipelineLayout layout) const;

 private:
  VkDevice device_;
  bool has_one_subgroup_size_;
  VkPhysicalDeviceFloatControlsProperties float_controls_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
};

}  // namespace tfdml::hal::vulkan
