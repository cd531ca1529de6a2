#include "hal/vulkan/pipeline.h"

#include "base/error.h"
#include "hal/vulkan/linker.h"

namespace tfdml::hal::vulkan {
namespace {

// From the SPIR-V specification.
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpExecutionMode = 16, kOpCapability = 17, kOpFunction = 54;
constexpr uint32_t kDenormPreserveMode = 4459, kDenormPreserveCapability = 4464;
constexpr uint32_t kSpecialValuesMode = 4461, kSpecialValuesCapability = 4466;

// tools/shaders/spirv.py asks for these float controls, which a driver need not have.
bool is_unsupported(std::span<const uint32_t> instruction,
                    const VkPhysicalDeviceFloatControlsProperties& controls) {
  bool denormals = controls.shaderDenormPreserveFloat16;
  bool special_halves = controls.shaderSignedZeroInfNanPreserveFloat16;
  bool special_singles = controls.shaderSignedZeroInfNanPreserveFloat32;
  uint32_t op = instruction[0] & 0xffff;
  if (op == kOpCapability) {
    return (instruction[1] == kDenormPreserveCapability && !denormals) ||
           (instruction[1] == kSpecialValuesCapability && !special_halves && !special_singles);
  }
  if (op != kOpExecutionMode) return false;
  if (instruction[2] == kSpecialValuesMode) {
    return !(instruction[3] == 16 ? special_halves : special_singles);
  }
  return instruction[2] == kDenormPreserveMode && !denormals;
}

// Empty if the driver takes the code as it is.
std::vector<uint32_t> without_unsupported(std::span<const uint32_t> code,
                                          const VkPhysicalDeviceFloatControlsProperties& controls) {
  std::vector<uint32_t> kept(code.begin(), code.begin() + kHeaderWords);
  size_t at = kHeaderWords;
  for (; (code[at] & 0xffff) != kOpFunction; at += code[at] >> 16) {
    std::span<const uint32_t> instruction = code.subspan(at, code[at] >> 16);
    if (!is_unsupported(instruction, controls)) {
      kept.insert(kept.end(), instruction.begin(), instruction.end());
    }
  }
  if (kept.size() == at) return {};
  kept.insert(kept.end(), code.begin() + at, code.end());
  return kept;
}

}  // namespace

Compiler::Compiler(VkPhysicalDevice adapter, VkDevice device, const Features& features)
    : device_(device),
      has_one_subgroup_size_(features.min_subgroup_size == features.max_subgroup_size) {
  VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                    &float_controls_};
  vkGetPhysicalDeviceProperties2(adapter, &chain);
}

std::unique_ptr<VulkanPipeline> Compiler::compile(const Shader& shader,
                                                  VkPipelineLayout layout) const {
  std::vector<uint32_t> linked = shader.source ? link(shader) : std::vector<uint32_t>{};
  std::span<const uint32_t> code = shader.source ? linked : shader.spirv;
  std::vector<uint32_t> reduced = without_unsupported(code, float_controls_);
  if (!reduced.empty()) code = reduced;
  Owned<VkShaderModule, vkDestroyShaderModule> module(device_);
  module.create(vkCreateShaderModule,
                VkShaderModuleCreateInfo{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                         code.size_bytes(), code.data()},
                "loading a shader");

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
      .layout = layout};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      shader.needs.subgroup_size};
  if (shader.needs.subgroups) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    if (shader.needs.subgroup_size == 0) {
      info.stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    } else if (!has_one_subgroup_size_) {
      info.stage.pNext = &size;
    }
  }
  auto create_one = [](VkDevice device, auto* info, auto allocator, VkPipeline* created) {
    return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, info, allocator, created);
  };
  auto pipeline = std::make_unique<VulkanPipeline>(device_);
  pipeline->handle.create(create_one, info, concat("compiling ", shader.name).c_str());
  // Intel's driver for Windows has reported success and made nothing.
  if (!pipeline->handle) check(VK_ERROR_UNKNOWN, concat("compiling ", shader.name).c_str());
  return pipeline;
}

}  // namespace tfdml::hal::vulkan
