#include "runtime/platform.h"

#include <algorithm>
#include <new>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

void report_unraised_errors(Device& device) {
  try {
    device.synchronize();
    while (auto error = device.take_error(kNobody, true)) {
      warn_once(concat("the program has ended before this error could be raised: ", *error));
    }
  } catch (const std::exception&) {
    // A lost device has no verdicts to give.
  }
}

}  // namespace

Platform& Platform::get() {
  static Platform& platform = *new Platform;
  return platform;
}

Platform::Platform() {
  try {
    backend_ = hal::load_backend(settings().backend, settings().debug);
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
  if (device) return *device;
  device = std::make_unique<Device>(ordinal, chosen, backend_->open(chosen));
  if (!opener_) {
    opener_ = process_id();
    after_fork_in_child(disown);
  }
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

void Platform::disown() {
  Platform& platform = get();
  new (&platform.mutex_) std::mutex;
  for (Device* device : platform.open_devices()) device->disown();
  // A driver's would wait for its threads, or tear down what the parent still uses.
  skip_earlier_destructors();
}

// A forked child has the devices, but not their driver's threads.
void Platform::close() {
  if (opener_ != process_id()) return;
  Platform& platform = get();
  for (Device* device : platform.open_devices()) report_unraised_errors(*device);
  std::lock_guard lock(platform.mutex_);
  bool all_closed = true;
  for (const auto& device : platform.devices_) all_closed &= !device || device->close();
  if (all_closed) platform.backend_->close();
}

void Platform::stop() {
  if (opener_ != process_id()) return;
  for (Device* device : get().open_devices()) device->stop();
}

}  // namespace tfdml
