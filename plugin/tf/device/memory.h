// TensorFlow's allocation callback can say that it failed, but not why. These carry the reason on.
#pragma once

#include <optional>

#include "base/error.h"
#include "runtime/device.h"

namespace tfdml {

// Zero on failure. But TensorFlow makes "Dst tensor is not initialized" of a null target for a
// copy, so outside our kernels the result is a stand-in, and the copy raises the reason.
Address allocate_for_tensorflow(Device& device, uint64_t bytes) noexcept;
void raise_if_stand_in(Address address);

// Lives for the call of a kernel, and notes why the device refused it memory.
class RefusalWatch {
 public:
  RefusalWatch();
  RefusalWatch(const RefusalWatch&) = delete;
  ~RefusalWatch();

  // Throws `error`, with the reason if it is TensorFlow's report of a refusal.
  [[noreturn]] void raise(const Error& error) const;

  std::optional<Error> refusal;

 private:
  RefusalWatch* outer_;
};

}  // namespace tfdml
