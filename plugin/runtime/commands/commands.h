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
  bool is_writable = false;  // The shader could write it, so it is ordered as if it did.
};

struct Dispatch {
  const hal::Shader& shader;  // Or a plainer form of it, if the device cannot run this one.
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

  void dispatch(const Dispatch& dispatch);
  // Sends the work so far to the device.
  void submit();
  // And waits for it.
  void synchronize();
  // How long the finished work took by the device's own clock. Zero if it has none.
  double busy_seconds();

 private:
  void record(const hal::Shader& form, const hal::Pipeline& compiled, const Dispatch& dispatch);

  Device& device_;
  Channel& channel_;
  Pipelines& pipelines_;
};

}  // namespace tfdml
