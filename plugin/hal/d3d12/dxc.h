// The open-source DirectX Shader Compiler, which the Windows wheel brings for generated kernels.
#pragma once

#include <vector>

#include "hal/device.h"

namespace tfdml::hal::d3d12 {

// False on WSL, for which there is no build of it.
bool has_compiler();
// Signed DXIL. Any thread may call it.
std::vector<std::byte> compile_generated(const Shader& shader);

}  // namespace tfdml::hal::d3d12
