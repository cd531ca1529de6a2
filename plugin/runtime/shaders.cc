#include "runtime/shaders.h"

#include <algorithm>

#include "base/error.h"

namespace tfdml {

const hal::Shader& find_shader(std::string_view name) {
  auto shaders = all_shaders();
  auto found = std::ranges::lower_bound(
      shaders, name, {}, [](const hal::Shader& shader) { return std::string_view(shader.name); });
  require(found != shaders.end() && found->name == name);
  return *found;
}

}  // namespace tfdml
