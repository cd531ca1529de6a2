#include "runtime/platform.h"

#include <algorithm>
#include <new>

#include "base/environment.h"
#include "base/error.h"
#include "base/log.h"
#include "runtime/settings.h"

namespace tfdml {

Platform& Platform::get() {
  static Platform& platform = *new Platform;
  return platform;
}

// mutex_ is held.
void Platform::choose(bool lists_hidden) {
  if (!is_settled_) visibility_ = Visibility::read();
  bool is_wanted = found_ || lists_hidden || !visibility_.hides_all();
  if (!is_wanted || (is_settled_ && !adapters_.empty())) return;
  try {
    if (!found_) {
      found_.emplace();
      backend_ = hal::load_backend(settings().backend, settings().debug);
      found_ = backend_->enumerate();
    }
    examine_chosen();
  } catch (const std::exception& error) {
    failure_ = error.what();
    found_->clear();
  }
  if (backend_) backend_->rest();
  adapters_ = list_adapters(*found_, visibility_, settings().allow_software);
  devices_.resize(
      std::ranges::count_if(adapters_, [](const ListedAdapter& each) { return each.device >= 0; }));
}

void Platform::examine_chosen() {
  for (const ListedAdapter& each : list_adapters(*found_, visibility_, settings().allow_software)) {
    if (each.device < 0 || each.is_examined) continue;
    hal::Adapter& adapter = *std::ranges::find(*found_, each.handle, &hal::Adapter::handle);
    backend_->examine(adapter, settings().matrix_units != MatrixUnitPolicy::kNever);
    adapter.is_examined = true;
  }
}

void Platform::settle() {
  std::lock_guard lock(mutex_);
  choose(false);
  is_settled_ = true;
}

std::vector<ListedAdapter> Platform::adapters() {
  std::lock_guard lock(mutex_);
  choose(true);
  return adapters_;
}

int Platform::device_count() {
  std::lock_guard lock(mutex_);
  choose(false);
  return static_cast<int>(devices_.size());
}

std::string Platform::problem() {
  std::lock_guard lock(mutex_);
  choose(false);
  if (visibility_.hides_all() && failure_.empty())
    return visibility_.assignment() + " hides every adapter";
  if (!devices_.empty() || !failure_.empty()) return failure_;
  std::string reasons;
  for (const ListedAdapter& each : adapters_) {
    reasons += concat(reasons.empty() ? "" : "; ", each.name, " is not used, as ", each.hidden);
  }
  return reasons.empty() ? "no graphics driver reports an adapter" : reasons;
}

ListedAdapter Platform::adapter(int ordinal) {
  std::lock_guard lock(mutex_);
  choose(false);
  auto found = std::ranges::find(adapters_, ordinal, &ListedAdapter::device);
  if (ordinal < 0 || found == adapters_.end()) {
    throw Error(ErrorCode::kInvalidArgument, "there is no GPU:", ordinal);
  }
  return *found;
}

bool Platform::has_usable_adapter() {
  return std::ranges::any_of(adapters(), [](const ListedAdapter& each) {
    return each.index >= 0 && each.unusable.empty();
  });
}

Device& Platform::device(int ordinal) {
  settle();
  const ListedAdapter chosen = adapter(ordinal);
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
