#include "runtime/device.h"

#include <new>

#include "runtime/settings.h"
#include "runtime/shaders.h"
#include "runtime/vendor.h"

namespace tfdml {

Device::Device(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device)
    : channel_(ordinal, adapter, std::move(device)),
      pipelines(channel_),
      memory(channel_),
      commands(*this, channel_, pipelines),
      checks(channel_),
      shader_trust(all_shaders().size()),
      ordinal_(ordinal),
      adapter_(adapter),
      vendor_(std::make_unique<Vendor>(channel_, adapter_)) {}

Device::~Device() { close(); }

hal::Features Device::features() const {
  FeatureOverride change = settings().features;
  change.no_sixteen_bit |= sixteen_bit_rejected;
  change.no_matrices |= matrix_units_rejected || matrix_units_are_slow;
  hal::Features features = change.applied_to(adapter_.features);
  features.half_dot &= !half_dot_rejected;
  return features;
}

// The threads that held these locks were not copied.
void Device::disown() {
  for (std::mutex* mutex : {&memory.readback_mutex_, &channel_.mutex}) {
    new (mutex) std::mutex;
  }
  new (&pipelines.open_) std::shared_mutex;
  channel_.is_disowned = true;
  abandon(
      "belongs to the parent process, and cannot be used after a fork. Give the child NumPy "
      "arrays, or start it with multiprocessing's \"spawn\" method");
}

bool Device::stop() noexcept {
  std::scoped_lock lock(pipelines.open_, memory.readback_mutex_, channel_.mutex);
  try {
    channel_.guarded([&] { channel_.queue.wait(channel_.queue.newest()); });
    abandon("is closed, as the process is ending");
    return true;
  } catch (const std::exception&) {
    return false;  // A lost device has nothing left to wait for.
  }
}

bool Device::close() noexcept {
  if (!stop()) return false;
  std::scoped_lock lock(pipelines.open_, memory.readback_mutex_, channel_.mutex);
  pipelines.clear();
  memory.readback_.reset();
  memory.uploads_.release();
  checks.readback_.reset();
  channel_.allocator.close();
  channel_.driver->close();
  return true;
}

}  // namespace tfdml
