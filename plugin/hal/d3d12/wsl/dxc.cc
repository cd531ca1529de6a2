#include "hal/d3d12/dxc.h"

#include "base/error.h"

namespace tfdml::hal::d3d12 {

bool has_compiler() { return false; }

std::vector<std::byte> compile_generated(const Shader& shader) {
  throw Error(ErrorCode::kUnimplemented, "WSL has no compiler for the kernel ", shader.name);
}

}  // namespace tfdml::hal::d3d12
