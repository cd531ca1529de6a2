#include "runtime/shaders.h"

#include <algorithm>

namespace tfdml {

const hal::Shader* find_shader(std::string_view name) {
  auto shaders = all_shaders();
  auto found = std::ranges::lower_bound(
      shaders, name, {}, [](const hal::Shader& shader) { return std::string_view(shader.name); });
  return found != shaders.end() && found->name == name ? &*found : nullptr;
}

const hal::Shader* runnable_form(const hal::Shader& shader, const hal::Features& features) {
  for (const hal::Shader& form : all_shaders().subspan(shader.index)) {
    if (std::string_view(form.name) != shader.name) break;
    if (features.meets(form.needs)) return &form;
  }
  return nullptr;
}

}  // namespace tfdml
