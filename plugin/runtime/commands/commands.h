// Gives a device its work. Any thread may use it, and commands take effect in the order of the
// calls.
#pragma once

#include <span>

#include "runtime/checks.h"
#include "runtime/commands/pipelines.h"

namespace tfdml {

class Device;

struct Binding {
  Address first = 0;  // Of the element that the shader calls 0.
  Access access;
};

// All that a shader may touch, to get at these bytes.
inline Region as_bound(Region region) {
  return {round_down(region.begin, hal::kBindingAlignment), round_up(region.end, 16)};
}

struct Dispatch {
  std::span<const Binding> bindings;
  std::span<const std::byte> parameters;
  // Any number: they are split to fit the time budget, so no one group may run for long.
  int64_t groups = 0;
  double work = 0;         // Multiply-adds, or bytes moved.
  Fault fault = kNoFault;  // What a shader that calls fault() reports, if anything.
};

class Commands {
 public:
  Commands(Device& device, Channel& channel, Pipelines& pipelines)
      : device_(device), channel_(channel), pipelines_(pipelines) {}

  // Or a plainer form of it, if the device cannot run this one.
  void dispatch(const hal::Shader& shader, const Dispatch& dispatch);
  void dispatch(const std::shared_ptr<Compiled>& shader, const Dispatch& dispatch);
  // Sends the work so far to the device.
  void submit();
  // And waits for it.
  void synchronize();
  // How long the finished work took by the device's own clock. Zero if it has none.
  double busy_seconds();

 private:
  bool record(Compiled& form, const Dispatch& dispatch);

  Device& device_;
  Channel& channel_;
  Pipelines& pipelines_;
};

}  // namespace tfdml
