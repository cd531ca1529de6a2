#include "runtime/platform.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

std::unique_ptr<hal::Backend> load_backend() {
#ifdef _WIN32
  if (settings().backend != "vulkan") return hal::load_d3d12();
#else
  if (settings().backend == "d3d12") {
    warn_once("ignoring TF_DIRECTML_BACKEND=d3d12: outside Windows it accepts only vulkan");
  }
#endif
  return hal::load_vulkan();
}

}  // namespace

Platform& Platform::get() {
  static Platform& platform = *new Platform;
  return platform;
}

Platform::Platform() {
  try {
    backend_ = load_backend();
    adapters_ =
        list_adapters(backend_->enumerate(), settings().visible_devices, settings().allow_software);
  } catch (const std::exception& error) {
    problem_ = error.what();
    return;
  }
  devices_.resize(
      std::ranges::count_if(adapters_, [](const ListedAdapter& each) { return each.device >= 0; }));
  if (!devices_.empty()) return;
  for (const ListedAdapter& each : adapters_) {
    problem_ += concat(problem_.empty() ? "" : "; ", each.name, " is not used, as ", each.hidden);
  }
  if (problem_.empty()) problem_ = "no graphics driver reports an adapter";
}

const ListedAdapter& Platform::adapter(int ordinal) const {
  auto found = std::ranges::find(adapters_, ordinal, &ListedAdapter::device);
  if (ordinal < 0 || found == adapters_.end()) {
    throw Error(ErrorCode::kInvalidArgument, "there is no GPU:", ordinal);
  }
  return *found;
}

Device& Platform::device(int ordinal) {
  const ListedAdapter& chosen = adapter(ordinal);
  std::lock_guard lock(mutex_);
  std::unique_ptr<Device>& device = devices_[ordinal];
  if (!device) device = std::make_unique<Device>(ordinal, chosen, backend_->open(chosen));
  return *device;
}

std::vector<Device*> Platform::open_devices() {
  std::lock_guard lock(mutex_);
  std::vector<Device*> open;
  for (const auto& device : devices_) {
    if (device) open.push_back(device.get());
  }
  return open;
}

}  // namespace tfdml
