// One GPU, safe to use from any thread. Commands take effect in the order of the calls.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "hal/device.h"
#include "runtime/commands/queue.h"
#include "runtime/memory/allocator.h"
#include "runtime/memory/known_uploads.h"
#include "runtime/memory/staging.h"
#include "runtime/trust.h"
#include "runtime/verdicts.h"

namespace tfdml {

// In runtime/vendor.h and hal/vendor.h.
class Vendor;
struct VendorDispatch;
struct VendorKind;
namespace hal {
struct VendorOperation;
class VendorOperator;
}  // namespace hal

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
  Fault fault = kNoFault;  // Required by a shader that calls fault().
};

class Device {
 public:
  Device(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device);
  ~Device();

  int ordinal() const { return ordinal_; }
  const hal::Adapter& adapter() const { return adapter_; }
  // What plans may count on: the adapter's features, less what a test or a failed trial took away.
  hal::Features features() const;
  // Indexed as all_shaders() is. primitives/products/matrix_units.h holds the trials.
  Trust& shader_trust() { return shader_trust_; }
  void reject_matrix_units() { matrix_units_rejected_ = true; }
  bool matrix_units_rejected() const { return matrix_units_rejected_; }

  Address allocate(uint64_t bytes);
  void free(Address address) noexcept;
  void empty_cache();
  MemoryInfo memory_info();
  // The lower of this and TF_DIRECTML_MEMORY_LIMIT_MB holds. Zero is no limit.
  void limit_memory(uint64_t bytes);
  void reset_peak();

  // From now on every use raises "GPU:n (adapter) <fate>", unless it has met another fate before.
  void abandon(const std::string& fate);
  // In a forked child, which has the device but neither its driver's threads nor a right to it.
  void disown();
  // Finishes the work so far, and abandons the device. False if it had been abandoned before.
  bool stop() noexcept;
  // Stops it and, unless that fails, gives it back to its driver.
  bool close() noexcept;

  void dispatch(const Dispatch& dispatch);
  // Returns once `source` has been read.
  void upload(Address target, const void* source, uint64_t bytes);
  // Returns once `target` has been written. Throws if a fault has spoiled the source.
  void download(void* target, Address source, uint64_t bytes);
  // The same with no wait, for what is known from a small upload. False for anything else.
  bool recall(void* target, Address source, uint64_t bytes);
  void synchronize();
  // How long the finished work took by the device's own clock. Zero if it has none.
  double busy_seconds();

  // DirectML, which primitives/directml/vendor.h offers work to. Where it declines or has been
  // lost, compile() gives null and dispatch() false.
  Vendor& vendor() { return *vendor_; }
  hal::VendorLibrary* vendor_library();
  double work_limit(VendorKind kind);
  std::shared_ptr<hal::VendorOperator> compile(const hal::VendorOperation& operation);
  bool dispatch(const VendorDispatch& dispatch);

  void raise_if_lost() const;

  // Verdicts explains these. The caller, where none is named, is this thread.
  Fault declare_fault(const std::string& message);
  bool is_in_doubt(Region region);
  // Waits for the verdicts so far. It counts as a readback.
  void settle();
  // Waits if the current work or this region is in doubt, and throws if that was a fault.
  void clear_doubt(Region region = {});
  void end_steps();
  std::optional<std::string> take_error(Caller caller, bool any);
  void forgive();

 private:
  // Makes the loss of the device stick, so that nothing it left behind is ever used.
  template <class Action>
  auto guarded(Action action) {
    try {
      if (!lost_) return action();
    } catch (const DeviceLost& reason) {
      lose(reason);
    }
    throw DeviceLost(loss_);
  }
  template <class Action>
  auto locked(Action action) {
    std::lock_guard lock(mutex_);
    return guarded(action);
  }
  void lose(const DeviceLost& reason);
  template <class Action>
  auto with_vendor(Action action);
  const hal::Pipeline& pipeline(const hal::Shader& shader);
  void record_upload(Address target, const void* source, uint64_t bytes);
  void record_download(Address source, uint64_t bytes, uint64_t offset);
  void download_piece(void* target, Address source, uint64_t bytes);
  void record(const hal::Shader& form, const hal::Pipeline& compiled, const Dispatch& dispatch,
              const Verdict* verdict, bool is_guarded);
  Verdict* weigh(Work& work, std::span<const Access> accesses, bool checks);
  Binding word_of(uint32_t slot, bool writes) const;
  template <class Action>
  auto with_room(Action action);

  const int ordinal_;
  const hal::Adapter adapter_;
  std::unique_ptr<hal::Device> device_;
  std::unique_ptr<Vendor> vendor_;
  Trust shader_trust_;
  std::atomic<bool> matrix_units_rejected_ = false;

  std::mutex pipeline_mutex_;
  std::vector<std::unique_ptr<hal::Pipeline>> pipelines_;

  std::mutex readback_mutex_;  // Taken before mutex_.
  std::unique_ptr<hal::Buffer> readback_;

  std::mutex mutex_;
  Queue queue_;
  Allocator allocator_;
  UploadRing uploads_;
  KnownUploads known_uploads_;
  Verdicts verdicts_;
  Address verdict_words_ = 0;
  std::pair<const hal::Shader*, const hal::Pipeline*> inherit_fault_;

  std::once_flag loss_once_;
  std::string loss_;
  std::atomic<bool> lost_ = false;
  bool disowned_ = false;
};

}  // namespace tfdml
