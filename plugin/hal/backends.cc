#include "hal/backends.h"

#include "base/log.h"

namespace tfdml::hal {

std::vector<std::string> backend_names() { return {"d3d12", "vulkan"}; }

std::unique_ptr<Backend> load_backend(const std::string& name, bool debug) {
#ifdef _WIN32
  if (name != "vulkan") return load_d3d12(debug);
#else
  if (name == "d3d12") {
    warn_once("ignoring TF_DIRECTML_BACKEND=d3d12: outside Windows it accepts only vulkan");
  }
#endif
  return load_vulkan(debug);
}

}  // namespace tfdml::hal
