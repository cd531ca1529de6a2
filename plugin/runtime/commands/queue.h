// Gathers commands into batches that keep to the time budget, and tracks them until they complete.
// The caller serialises all calls.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "hal/device.h"
#include "runtime/commands/cost_model.h"
#include "runtime/commands/hazards.h"
#include "runtime/commands/trace.h"

namespace tfdml {

class Queue {
 public:
  Queue(hal::Device& device, size_t kinds, bool software);

  // The work of one kind that a batch has room for.
  double work_limit(size_t kind) const;

  // Makes room for a command and orders it after those it depends on. The caller then records it,
  // and calls end_command().
  void begin_command(size_t kind, double work, std::span<const Access> accesses,
                     size_t parameter_bytes = 0, const char* shader = "");
  void end_command();

  // The ticket that covers every command so far, submitted or not.
  hal::Ticket newest() const { return submitted_ + (open_.commands > 0); }
  void submit();
  void wait(hal::Ticket ticket);
  // Only the waiting, for a batch that has been submitted. Any thread may call it at any time.
  void block(hal::Ticket ticket) const;
  // Retires the batches that have completed.
  void poll();
  bool has_completed(hal::Ticket ticket);
  // Of the batches retired so far, by the device's clock.
  double busy_seconds() const { return busy_seconds_; }
  // Destroys a buffer or a pipeline once the commands so far have run.
  void release(std::shared_ptr<void> object);

 private:
  struct Batch {
    hal::Ticket ticket = 0;
    CostModel::Mix mix;
    double seconds = 0;
    size_t commands = 0;
    size_t parameter_bytes = 0;
    std::vector<std::shared_ptr<void>> released;
    std::vector<trace::Command> traced;  // Every command, or none.
    int64_t submitted_at = 0;
  };

  void open_batch();

  hal::Device& device_;
  bool software_;
  size_t overhead_kind_;
  CostModel costs_;
  Hazards hazards_;
  Batch open_;
  std::deque<Batch> running_;
  hal::Ticket submitted_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace tfdml
