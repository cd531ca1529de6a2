// One GPU, safe to use from any thread.
#pragma once

#include "runtime/checks.h"
#include "runtime/commands/commands.h"
#include "runtime/memory/device_memory.h"
#include "runtime/trust.h"

namespace tfdml {

class Vendor;  // runtime/vendor.h

class Device {
  Channel channel_;

 public:
  Device(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device);
  ~Device();

  Pipelines pipelines;
  DeviceMemory memory;
  Commands commands;
  Checks checks;
  // DirectML, which primitives/directml offers work to.
  Vendor& vendor() { return *vendor_; }

  int ordinal() const { return ordinal_; }
  const hal::Adapter& adapter() const { return adapter_; }
  // What plans may count on: the adapter's features, less what a test or a failed trial took away.
  hal::Features features() const;
  // Indexed as all_shaders() is. primitives/products/matrix_units.h holds the trials.
  Trust shader_trust;
  std::atomic<bool> matrix_units_rejected = false, half_dot_rejected = false;
  std::atomic<bool> sixteen_bit_rejected = false;
  Trust matrix_speed{1};
  std::atomic<bool> matrix_units_are_slow = false;

  // From now on every use raises "GPU:n (adapter) <fate>", unless it has met another fate before.
  void abandon(const std::string& fate) { channel_.abandon(fate); }
  void raise_if_lost() const { channel_.raise_if_lost(); }
  // In a forked child, which has the device but neither its driver's threads nor a right to it.
  void disown();
  // Finishes the work so far, and abandons the device. False if it had been abandoned before.
  bool stop() noexcept;
  // Stops it and, unless that fails, gives it back to its driver.
  bool close() noexcept;

 private:
  const int ordinal_;
  const hal::Adapter adapter_;
  std::unique_ptr<Vendor> vendor_;
};

}  // namespace tfdml
