// Shows a shader its part of tensors that span buffers. A part that crosses from one buffer to the
// next is copied to one of its own, and back.
#pragma once

#include <vector>

#include "runtime/commands/commands.h"
#include "runtime/memory/device_memory.h"

namespace tfdml {

class SpanWindows {
 public:
  // Declines a part that is too large for one buffer.
  SpanWindows(DeviceMemory& memory, std::span<const Binding> given);

  // Follows the dispatch.
  void write_back();

  std::vector<Binding> bindings;

 private:
  struct Release {
    DeviceMemory* memory;
    void operator()(void* copy) const { memory->free(reinterpret_cast<Address>(copy)); }
  };
  struct Window {
    Access access;
    std::vector<Region> parts = {};
    std::unique_ptr<void, Release> copy = {nullptr, {}};

    Address address() const {
      return copy ? reinterpret_cast<Address>(copy.get()) : parts[0].begin;
    }
  };

  DeviceMemory& memory_;
  std::vector<Window> windows_;
};

}  // namespace tfdml
