#include "tf/device/memory.h"

#include <array>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "tf/abi/versions.h"

namespace tfdml {
namespace {

thread_local RefusalWatch* watch = nullptr;

struct Refusals {
  std::mutex mutex;
  std::array<std::optional<Error>, kMaxDevices> latest;
};
Refusals& refusals = *new Refusals;

Address refuse(Device& device, const Error& reason) {
  if (watch) {
    watch->refusal = reason;
    if (!survives_failed_allocations()) warn_once(reason.what());
    return 0;
  }
  if (!survives_failed_copies()) {
    warn_once(reason.what());
    return 0;
  }
  std::lock_guard lock(refusals.mutex);
  refusals.latest[device.ordinal()] = reason;
  return make_address(device.ordinal(), kNoBuffer, 0);
}

}  // namespace

Address allocate_for_tensorflow(Device& device, uint64_t bytes) noexcept {
  try {
    try {
      return device.memory.allocate(bytes);
    } catch (const Error& error) {
      return refuse(device, error);
    }
  } catch (const std::exception&) {
    return 0;  // The host itself is out of memory.
  }
}

void raise_if_stand_in(Address address) {
  if (buffer_of(address) != kNoBuffer) return;
  std::lock_guard lock(refusals.mutex);
  throw refusals.latest[device_of(address)].value();
}

RefusalWatch::RefusalWatch() : outer_(std::exchange(watch, this)) {}
RefusalWatch::~RefusalWatch() { watch = outer_; }

void RefusalWatch::raise(const Error& error) const {
  if (!refusal || error.code() != ErrorCode::kResourceExhausted) throw error;
  if (refusal->code() != ErrorCode::kResourceExhausted) throw *refusal;
  throw Error(ErrorCode::kResourceExhausted, refusal->what(), ". ", error.what());
}

}  // namespace tfdml
