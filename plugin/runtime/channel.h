// What the parts of a device share: the driver's device, its one queue, and the lock on both.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "base/error.h"
#include "hal/device.h"
#include "runtime/commands/queue.h"
#include "runtime/memory/allocator.h"
#include "runtime/memory/known_values.h"

namespace tfdml {

class Channel {
 public:
  Channel(int ordinal, const hal::Adapter& adapter, std::unique_ptr<hal::Device> device);

  const std::unique_ptr<hal::Device> driver;
  // It guards the three after it, and is taken after any lock of a part.
  std::mutex mutex;
  Queue queue;
  Allocator allocator;
  KnownValues known;
  bool is_disowned = false;  // In a forked child.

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
    std::lock_guard lock(mutex);
    return guarded(action);
  }
  // For what takes memory from the driver, past the allocator. The mutex is held.
  template <class Action>
  auto with_room(Action action) {
    try {
      return action();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kResourceExhausted) throw;
    }
    allocator.empty_cache();
    return action();
  }

  // Records a copy to memory that the host can read. The mutex is held.
  void record_download(Region source, hal::Buffer& target, uint64_t offset);
  // Other threads go on recording meanwhile. The batch must have been submitted.
  void wait_unlocked(hal::Ticket ticket);

  // From now on every use raises "GPU:n (adapter) <fate>", unless it has met another fate before.
  void abandon(const std::string& fate);
  void raise_if_lost() const;

 private:
  void lose(const DeviceLost& reason);

  const std::string name_;
  std::once_flag loss_once_;
  std::string loss_;
  std::atomic<bool> lost_ = false;
};

// The cost model's kinds of command: each shader, each kind of vendor operator, and copies.
size_t first_vendor_kind();
size_t copy_kind();
// The bus is some tens of times slower than device memory.
inline constexpr double kCopyWorkPerByte = 4;

}  // namespace tfdml
