// The interface that each GPU API implements. Nothing above it names an API.
//
// Failures are thrown: Error(kResourceExhausted) when memory runs out, DeviceLost when the adapter
// is gone, Error(kInternal) otherwise.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "hal/features.h"
#include "hal/source.h"
#include "shaders/launch.h"

namespace tfdml::hal {

inline constexpr uint32_t kMaxGroups = 65535;
inline constexpr uint32_t kMaxParameterBytes = 4096;
inline constexpr uint32_t kBindingAlignment = 256;
// Limits of one batch, so that a back end can size its per-batch storage once.
inline constexpr uint32_t kMaxBatchParameterBytes = 512 * 1024;  // Each block rounded up to 256.
inline constexpr uint32_t kMaxBatchCommands = 512;
inline constexpr uint32_t kMaxBatchTimestamps = 1024;

enum class AdapterKind { kDiscrete, kIntegrated, kSoftware };

struct Adapter {
  std::string name;
  std::string backend;  // As TF_DIRECTML_BACKEND spells it.
  std::string driver;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  AdapterKind kind = AdapterKind::kDiscrete;
  uint64_t memory_bytes = 0;
  Features features;
  std::string unusable;  // Why the plugin cannot or should not use it; empty if it can.
  bool is_examined = false;
  uint64_t handle = 0;  // The back end's own way to find it again.
};

enum class MemoryKind { kDevice, kUpload, kReadback };

// The caller keeps a buffer alive until the batches that use it have completed.
class Buffer {
 public:
  virtual ~Buffer() = default;
  // Mapped for the buffer's life. Null for MemoryKind::kDevice.
  virtual std::byte* mapped() const = 0;
  // Comes before each read of readback memory, which the processor may have in its caches.
  virtual void invalidate(uint64_t /*offset*/, uint64_t /*bytes*/) const {}
};

struct Range {
  Buffer* buffer = nullptr;
  uint64_t offset = 0;
  uint64_t bytes = 0;
};

// Every shader has the entry point "main" and this layout:
//
//                    Vulkan (set 0)              Direct3D 12
//   Launch           push constants              root CBV, b0
//   parameters       uniform buffer, binding 0   root CBV, b1
//   tensor i         storage buffer, 1 + i       root UAV (raw), u<i>
struct Shader {
  const char* name;
  std::span<const uint32_t> spirv;
  std::span<const uint32_t> dxil;  // Empty in builds without Direct3D 12.
  uint32_t group_size;
  uint32_t tensors;  // It uses no later binding.
  Needs needs;
  uint32_t index;  // In the table of shaders. A generated kernel has its template's.
  // A template has these in place of code: its entry point, then its holes and its exports.
  std::span<const Function> functions;
  const Source* source = nullptr;  // Of a generated kernel.
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;
};

class VendorLibrary;  // hal/vendor.h

// Batches are numbered from 1 in the order submitted.
using Ticket = uint64_t;

// One queue. Commands join the open batch. A batch sees all that earlier batches wrote, and the
// host sees its writes to readback memory once it has completed. Within a batch, only barrier()
// orders commands.
//
// The caller serialises all calls but wait() and create_pipeline(), which any thread may make.
class Device {
 public:
  virtual ~Device() = default;

  virtual uint64_t max_buffer_bytes() const = 0;
  // The device memory that this process should hold in all, as of now.
  virtual uint64_t memory_budget() = 0;
  // How much it can hold past the budget, where the system then pages instead of refusing.
  virtual uint64_t pageable_memory() const { return 0; }

  virtual std::unique_ptr<Buffer> create_buffer(uint64_t bytes, MemoryKind kind) = 0;
  // The adapter's features must meet the shader's needs.
  virtual std::unique_ptr<Pipeline> create_pipeline(const Shader& shader) = 0;

  // Bindings are device memory, start at multiples of kBindingAlignment, and may overlap.
  virtual void dispatch(const Pipeline& pipeline, std::span<const Range> bindings,
                        std::span<const std::byte> parameters, const Launch& launch,
                        uint32_t groups) = 0;
  // From upload to device memory, or from that to another buffer of it or to readback memory, at
  // any byte.
  virtual void copy(const Range& from, const Range& to) = 0;
  virtual void barrier() = 0;
  // Notes the time at which all commands so far have finished.
  virtual void timestamp() = 0;

  virtual Ticket submit() = 0;
  // The newest completed batch, or 0. Never reports a batch that a lost device left unfinished.
  virtual Ticket completed() = 0;
  // False if the time ran out first.
  virtual bool wait(Ticket ticket, std::chrono::milliseconds patience) = 0;
  // Hands over the timestamps of a completed batch, in nanoseconds on the device's clock (none if
  // it has no clock), and frees the batch's storage for reuse. Called once a batch, in order.
  virtual std::vector<uint64_t> retire(Ticket ticket) = 0;

  // What the driver knows of why the device was lost. Empty unless the back end is debugging.
  virtual std::string fault_report() { return {}; }
  // Gives the device back to its driver. It is idle, and has no buffer or pipeline left.
  virtual void close() {}

  // The API's library of operators, from `folder` or, if that is empty, from the system. Null if
  // there is none. The device owns it. Any thread may call this, once.
  virtual VendorLibrary* load_vendor_library(const std::filesystem::path& /*folder*/) {
    return nullptr;
  }
};

class Backend {
 public:
  virtual ~Backend() = default;
  // Every adapter, fastest first, the unusable ones among them. It opens none, and asks for no
  // features, as a driver may crash on that.
  virtual std::vector<Adapter> enumerate() = 0;
  // Finds an adapter's features, and perhaps that it is unusable after all.
  virtual void examine(Adapter& adapter, bool asks_for_matrices) = 0;
  // Lets go of what a forked child must not inherit, unless a device is open.
  virtual void rest() {}
  // One that has been examined.
  virtual std::unique_ptr<Device> open(const Adapter& adapter) = 0;
  // Once all its devices are closed.
  virtual void close() {}
};

// The back ends of this build, as TF_DIRECTML_BACKEND spells them.
std::vector<std::string> backend_names();
// An empty name is the system's own. Throws, with the reason in words, where the API or its driver
// is missing. `debug` turns on the API's own checks, and its records of faults.
std::unique_ptr<Backend> load_backend(const std::string& name, bool debug = false);

}  // namespace tfdml::hal
