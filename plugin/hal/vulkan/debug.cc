#include "hal/vulkan/debug.h"

#include <cstring>

#include "base/error.h"
#include "base/log.h"

namespace tfdml::hal::vulkan {

std::vector<const char*> debug_layers() {
  static constexpr char kValidation[] = "VK_LAYER_KHRONOS_validation";
  uint32_t count = 0;
  vkEnumerateInstanceLayerProperties(&count, nullptr);
  std::vector<VkLayerProperties> layers(count);
  vkEnumerateInstanceLayerProperties(&count, layers.data());
  for (const VkLayerProperties& layer : layers) {
    if (std::strcmp(layer.layerName, kValidation) == 0) return {kValidation};
  }
  warn_once("TF_DIRECTML_DEBUG=1 would check more if Vulkan's validation layers were installed");
  return {};
}

std::string describe_fault(VkDevice device) {
  constexpr const char* kAccesses[] = {
      "no access",      "an invalid read",        "an invalid write",        "an invalid jump",
      "an instruction", "an invalid instruction", "the faulting instruction"};
  auto ask = reinterpret_cast<PFN_vkGetDeviceFaultInfoEXT>(
      vkGetDeviceProcAddr(device, "vkGetDeviceFaultInfoEXT"));
  VkDeviceFaultAddressInfoEXT addresses[8] = {};
  VkDeviceFaultVendorInfoEXT details[8] = {};
  VkDeviceFaultCountsEXT counts{VK_STRUCTURE_TYPE_DEVICE_FAULT_COUNTS_EXT, nullptr, 8, 8};
  VkDeviceFaultInfoEXT info{
      VK_STRUCTURE_TYPE_DEVICE_FAULT_INFO_EXT, nullptr, {}, addresses, details};
  if (!ask || ask(device, &counts, &info) < VK_SUCCESS) return {};

  std::string report = info.description;
  for (const auto& address : std::span(addresses, counts.addressInfoCount)) {
    size_t access = address.addressType;
    report += concat("; ", access < std::size(kAccesses) ? kAccesses[access] : "a fault", " at 0x",
                     std::hex, address.reportedAddress);
  }
  for (const auto& detail : std::span(details, counts.vendorInfoCount)) {
    report += concat("; ", detail.description, " (0x", std::hex, detail.vendorFaultCode, ")");
  }
  return report;
}

}  // namespace tfdml::hal::vulkan
