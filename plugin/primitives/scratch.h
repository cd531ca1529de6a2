#pragma once

#include <utility>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// A dense temporary. It may go out of scope as soon as the commands that use it are recorded.
class Scratch : public View {
 public:
  Scratch(Device& device, DType type, Dims sizes)
      : View(dense(0, type, std::move(sizes))), device_(&device) {
    address = device.memory.allocate(bytes());
  }
  Scratch(Scratch&& other) noexcept : View(other), device_(std::exchange(other.device_, nullptr)) {}
  Scratch& operator=(Scratch&& other) noexcept {
    std::swap<View>(*this, other);
    std::swap(device_, other.device_);
    return *this;
  }
  ~Scratch() {
    if (device_) device_->memory.free(address);
  }

 private:
  Device* device_;
};

}  // namespace tfdml
