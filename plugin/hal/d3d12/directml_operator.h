#pragma once

#include "hal/d3d12/directml_abi.h"
#include "hal/vendor.h"

namespace tfdml::hal::d3d12 {

// Null if DirectML declines the operation, or fails.
ComPtr<dml::CompiledOperator> compile_operator(dml::Device* device,
                                               const VendorOperation& operation);

}  // namespace tfdml::hal::d3d12
