#include "hal/vulkan/features.h"

#include "hal/vulkan/debug.h"

namespace tfdml::hal::vulkan {
namespace {

constexpr char kMatrixExtension[] = "VK_KHR_cooperative_matrix";

// VK_KHR_shader_bfloat16 is newer than glad's copy of the registry.
constexpr char kBfloat16Extension[] = "VK_KHR_shader_bfloat16";
constexpr auto kBfloat16Component = static_cast<VkComponentTypeKHR>(1000141000);
struct Bfloat16Features {
  VkStructureType sType = static_cast<VkStructureType>(1000141000);
  void* pNext = nullptr;
  VkBool32 shaderBFloat16Type = 0, shaderBFloat16DotProduct = 0;
  VkBool32 shaderBFloat16CooperativeMatrix = 0;
};

// So is this one. Its struct and its number are from the Vulkan registry.
constexpr char kHalfDotExtension[] = "VK_VALVE_shader_mixed_float_dot_product";
struct HalfDotFeatures {
  VkStructureType sType = static_cast<VkStructureType>(1000673000);
  void* pNext = nullptr;
  VkBool32 float16_into_float32 = 0, float16_into_float16 = 0, bfloat16 = 0, float8 = 0;
};

// The structs that say what an adapter has, and then what a device is to have.
struct FeatureChain {
  VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDeviceVulkan11Features v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrix{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR};
  Bfloat16Features bfloat16;
  HalfDotFeatures half_dot;

  FeatureChain(bool with_v13, bool with_matrix, bool with_bfloat16, bool with_half_dot) {
    link(v11);
    link(v12);
    if (with_v13) link(v13);
    if (with_matrix) link(matrix);
    if (with_bfloat16) link(bfloat16);
    if (with_half_dot) link(half_dot);
  }
  FeatureChain(const FeatureChain&) = delete;

  void link(auto& next) { next.pNext = std::exchange(core.pNext, &next); }
};

std::vector<MatrixShape> matrix_shapes(VkInstance instance, VkPhysicalDevice adapter,
                                       bool has_bfloat16) {
  auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  if (!list || list(adapter, &count, nullptr) < 0) return {};
  std::vector<VkCooperativeMatrixPropertiesKHR> offers(
      count, {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
  if (list(adapter, &count, offers.data()) < 0) return {};

  std::vector<MatrixShape> shapes;
  for (const VkCooperativeMatrixPropertiesKHR& offer : offers) {
    bool bfloat16 = has_bfloat16 && offer.AType == kBfloat16Component;
    if ((bfloat16 || offer.AType == VK_COMPONENT_TYPE_FLOAT16_KHR) && offer.BType == offer.AType &&
        offer.CType == VK_COMPONENT_TYPE_FLOAT32_KHR && offer.ResultType == offer.CType &&
        offer.scope == VK_SCOPE_SUBGROUP_KHR && !offer.saturatingAccumulation) {
      shapes.push_back({offer.MSize, offer.NSize, offer.KSize, bfloat16});
    }
  }
  return shapes;
}

uint32_t compute_units(VkPhysicalDevice adapter) {
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  if (has_extension(adapter, "VK_AMD_shader_core_properties2")) properties.pNext = &amd;
  if (has_extension(adapter, "VK_NV_shader_sm_builtins")) properties.pNext = &nvidia;
  vkGetPhysicalDeviceProperties2(adapter, &properties);
  return amd.activeComputeUnitCount + nvidia.shaderSMCount;
}

}  // namespace

Features read_features(VkInstance instance, VkPhysicalDevice adapter, bool asks_for_matrices) {
  VkPhysicalDeviceProperties core;
  vkGetPhysicalDeviceProperties(adapter, &core);
  bool has_v13 = core.apiVersion >= VK_API_VERSION_1_3;
  VkPhysicalDeviceVulkan13Properties v13{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties v12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                                         has_v13 ? &v13 : nullptr};
  VkPhysicalDeviceVulkan11Properties v11{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                         &v12};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &v11};
  vkGetPhysicalDeviceProperties2(adapter, &properties);
  FeatureChain has(has_v13, asks_for_matrices && has_extension(adapter, kMatrixExtension),
                   has_extension(adapter, kBfloat16Extension),
                   has_extension(adapter, kHalfDotExtension));
  vkGetPhysicalDeviceFeatures2(adapter, &has.core);

  Features features{
      .vendor = vendor_of(core.vendorID),
      .software = core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .unified_memory = core.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
      .generates = true,
      .links = true,
      // A conversion that truncates would hide the overflow that loss scaling looks for.
      .sixteen_bit = has.v11.storageBuffer16BitAccess && has.v12.shaderFloat16 &&
                     has.core.features.shaderInt16 && v12.shaderRoundingModeRTEFloat16 &&
                     v12.shaderRoundingModeRTEFloat32,
      // lavapipe keeps subnormals, though it does not offer to.
      .doubts_sixteen_bit =
          !v12.shaderDenormPreserveFloat16 && v12.driverID != VK_DRIVER_ID_MESA_LLVMPIPE,
      .float64 = has.core.features.shaderFloat64 && v12.shaderSignedZeroInfNanPreserveFloat64,
      .int64 = has.core.features.shaderInt64 != 0,
      // A driver that only emulates it gains nothing over the plain form. Tests run it on lavapipe.
      .integer_dot =
          has.v13.shaderIntegerDotProduct && (v13.integerDotProduct4x8BitPackedSignedAccelerated ||
                                              core.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU),
      .subgroups = has.v13.subgroupSizeControl && has.v13.computeFullSubgroups &&
                   (v11.subgroupSupportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT),
      .min_subgroup_size = has_v13 ? v13.minSubgroupSize : v11.subgroupSize,
      .max_subgroup_size = has_v13 ? v13.maxSubgroupSize : v11.subgroupSize,
      .compute_units = compute_units(adapter),
      .groupshared_bytes = core.limits.maxComputeSharedMemorySize};
  features.half_dot = features.sixteen_bit && has.half_dot.float16_into_float32;
  bool size_is_ours = features.min_subgroup_size == features.max_subgroup_size ||
                      (v13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
  constexpr uint32_t kLargestGroup = 256;
  bool has_room =
      uint64_t{v13.maxComputeWorkgroupSubgroups} * features.min_subgroup_size >= kLargestGroup;
  if (has.matrix.cooperativeMatrix && features.sixteen_bit && features.subgroups && size_is_ours &&
      has_room && has.v12.vulkanMemoryModel && has.v12.vulkanMemoryModelDeviceScope) {
    features.matrix_shapes = matrix_shapes(
        instance, adapter,
        has.bfloat16.shaderBFloat16Type && has.bfloat16.shaderBFloat16CooperativeMatrix);
  }
  return features;
}

VkDevice create_device(VkPhysicalDevice adapter, const Features& features, uint32_t queue_family,
                       bool reports_faults) {
  bool matrices = !features.matrix_shapes.empty();
  bool bfloat16 = std::ranges::any_of(features.matrix_shapes, &MatrixShape::bfloat16);
  FeatureChain wants(features.subgroups || features.integer_dot, matrices, bfloat16,
                     features.half_dot);
  wants.core.features.shaderInt64 = wants.v12.timelineSemaphore = wants.v12.hostQueryReset = true;
  wants.core.features.shaderFloat64 = features.float64;
  wants.core.features.shaderInt16 = wants.v12.shaderFloat16 = features.sixteen_bit;
  wants.v11.storageBuffer16BitAccess = features.sixteen_bit;
  wants.v13.subgroupSizeControl = wants.v13.computeFullSubgroups = features.subgroups;
  wants.v13.shaderIntegerDotProduct = features.integer_dot;
  // With the memory model on, the other shaders' atomics need its device scope.
  wants.v12.vulkanMemoryModel = wants.v12.vulkanMemoryModelDeviceScope = matrices;
  wants.matrix.cooperativeMatrix = matrices;
  wants.bfloat16.shaderBFloat16Type = wants.bfloat16.shaderBFloat16CooperativeMatrix = bfloat16;
  wants.half_dot.float16_into_float32 = features.half_dot;

  std::vector<const char*> extensions{"VK_KHR_push_descriptor"};
  if (matrices) extensions.push_back(kMatrixExtension);
  if (bfloat16) extensions.push_back(kBfloat16Extension);
  if (features.half_dot) extensions.push_back(kHalfDotExtension);
  VkPhysicalDeviceFaultFeaturesEXT faults{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FAULT_FEATURES_EXT,
                                          nullptr, true};
  if (reports_faults) {
    wants.link(faults);
    extensions.push_back(kFaultExtension);
  }
  float priority = 0.5f;
  VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue_family, 1, &priority};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .pNext = &wants.core,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                          .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(adapter, &info, nullptr, &device), "opening the adapter");
  return device;
}

}  // namespace tfdml::hal::vulkan
