#include "hal/backends.h"

#ifndef _WIN32
#include <unistd.h>
#endif

#include "base/error.h"
#include "base/log.h"

namespace tfdml::hal {

std::vector<std::string> backend_names() { return {"d3d12", "vulkan"}; }

#ifdef _WIN32

std::unique_ptr<Backend> load_backend(const std::string& name, bool debug) {
  return name == "vulkan" ? load_vulkan(debug) : load_d3d12(debug);
}

#else

#ifndef TFDML_WSL
std::unique_ptr<Backend> load_d3d12(bool) {
  throw Error(ErrorCode::kFailedPrecondition, "this build of the plugin has no Direct3D 12");
}
#endif

namespace {

// Null unless it has a GPU to offer.
std::unique_ptr<Backend> d3d12_with_a_gpu(bool debug) {
  std::string reason = "Direct3D 12 lists no usable one";
  try {
    std::unique_ptr<Backend> backend = load_d3d12(debug);
    std::vector<Adapter> gpus = backend->enumerate();
    std::erase_if(gpus, [](const Adapter& each) {
      return each.kind == AdapterKind::kSoftware || !each.unusable.empty();
    });
    // Of several, the user may have left any out.
    if (gpus.size() == 1) backend->examine(gpus[0], false);
    if (!gpus.empty() && gpus[0].unusable.empty()) return backend;
  } catch (const Error& error) {
    reason = error.what();
  }
  warn_once(concat("WSL gives no GPU, so Vulkan is tried: ", reason,
                   ". `tensorflow-directml doctor` names the cure"));
  return nullptr;
}

}  // namespace

std::unique_ptr<Backend> load_backend(const std::string& name, bool debug) {
  if (name != "vulkan" && access("/dev/dxg", F_OK) == 0) {
    if (name == "d3d12") return load_d3d12(debug);
    if (std::unique_ptr<Backend> backend = d3d12_with_a_gpu(debug)) return backend;
  } else if (name == "d3d12") {
    warn_once(
        "ignoring TF_DIRECTML_BACKEND=d3d12: on Linux without WSL 2's /dev/dxg it accepts only "
        "vulkan");
  }
  return load_vulkan(debug);
}

#endif

}  // namespace tfdml::hal
