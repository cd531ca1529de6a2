#include "runtime/commands/queue.h"

#include <utility>

#include "base/error.h"
#include "runtime/settings.h"
#include "runtime/stats.h"

namespace tfdml {
namespace {

static_assert(hal::kMaxBatchCommands < hal::kMaxBatchTimestamps);
// At most this many batches run at once, and no more work than the second number of full ones.
constexpr size_t kMostRunning = 16, kMostFullRunning = 4;
// What it costs to launch any command, as work.
constexpr double kOverheadWork = 1e5;
// An idle device is given what there is as soon as that is worth the cost of a submission.
constexpr size_t kIdleCommands = 64;
constexpr double kIdleSeconds = 2e-3;

// Half the budget, which leaves room for a wrong estimate.
double planned_seconds() { return settings().submit_budget_ms * 0.5e-3; }

// Seconds for a unit of work: slower than any adapter of its kind, until timings say otherwise.
double first_guess(bool software) { return software ? 5e-10 : 1e-10; }

// Far past any system's own timeout. A software driver compiles shaders while it runs a batch.
double patience_seconds(bool software) {
  if (double chosen = settings().patience_seconds; chosen > 0) return chosen;
  return (software ? 600 : 120) + 4 * kMostFullRunning * planned_seconds();
}

// The ops of a batch have long returned. If it may not have run, no tensor can be trusted.
template <class Action>
auto or_lose_device(Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    throw DeviceLost(error.what());
  }
}

}  // namespace

Queue::Queue(hal::Device& device, size_t kinds, bool software)
    : device_(device),
      software_(software),
      overhead_kind_(kinds),
      costs_(kinds + 1, first_guess(software)) {}

double Queue::work_limit(size_t kind) const { return planned_seconds() / costs_.seconds(kind, 1); }

void Queue::begin_command(size_t kind, double work, std::span<const Access> accesses,
                          size_t parameter_bytes, const char* shader) {
  parameter_bytes = round_up(parameter_bytes, 256);
  double seconds = costs_.seconds(kind, work) + costs_.seconds(overhead_kind_, kOverheadWork);
  if (open_.seconds + seconds > planned_seconds() || open_.commands == hal::kMaxBatchCommands ||
      open_.parameter_bytes + parameter_bytes > hal::kMaxBatchParameterBytes) {
    submit();
  }
  bool traced = open_.commands == 0 ? trace::is_on.load() : !open_.traced.empty();
  if (open_.commands == 0) {
    open_batch();
  } else if (traced) {
    device_.timestamp();
  }
  if (traced) open_.traced.push_back({trace::Scope::current(), shader});
  if (hazards_.needs_barrier(accesses)) {
    device_.barrier();
    ++stats().barriers;
  }
  ++open_.commands;
  open_.seconds += seconds;
  open_.parameter_bytes += parameter_bytes;
  open_.mix[kind] += work;
  open_.mix[overhead_kind_] += kOverheadWork;
}

void Queue::open_batch() {
  try {
    device_.timestamp();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kResourceExhausted || submitted_ == 0) throw;
    // A finished batch lends its storage. Failing instead could leave a variable half updated.
    wait(submitted_);
    or_lose_device([&] { device_.timestamp(); });
  }
}

void Queue::end_command() {
  // A loss then shows within the op that causes it.
  if (settings().debug) return wait(newest());
  if (open_.commands < kIdleCommands && open_.seconds < kIdleSeconds) return;
  poll();
  if (running_.empty()) submit();
}

void Queue::submit() {
  if (open_.commands == 0) return;
  auto is_backlogged = [&] {
    double seconds = 0;
    for (const Batch& batch : running_) seconds += std::min(batch.seconds, planned_seconds());
    return running_.size() == kMostRunning || seconds > (kMostFullRunning - 1) * planned_seconds();
  };
  poll();
  while (is_backlogged()) wait(running_.front().ticket);
  if (!open_.traced.empty()) open_.submitted_at = trace::now();
  open_.ticket = submitted_ = or_lose_device([&] {
    device_.timestamp();
    return device_.submit();
  });
  ++stats().submissions;
  running_.push_back(std::exchange(open_, {}));
  hazards_.clear();
}

void Queue::wait(hal::Ticket ticket) {
  if (ticket > submitted_) submit();
  if (running_.empty() || ticket < running_.front().ticket) return;
  block(ticket);
  poll();
  if (!running_.empty() && running_.front().ticket <= ticket) {
    throw DeviceLost("the driver gave up on work that it had been given");
  }
}

// In slices, so that the time for which the process is stopped or asleep counts as only one.
void Queue::block(hal::Ticket ticket) const {
  double seconds = 0;
  while (!or_lose_device([&] { return device_.wait(ticket, std::chrono::seconds(1)); })) {
    if (++seconds < patience_seconds(software_)) continue;
    throw DeviceLost(concat("it has not finished its work in ", seconds, " seconds"));
  }
}

void Queue::poll() {
  if (running_.empty()) return;
  hal::Ticket completed = or_lose_device([&] { return device_.completed(); });
  while (!running_.empty() && running_.front().ticket <= completed) {
    Batch batch = std::move(running_.front());
    running_.pop_front();
    std::vector<uint64_t> times = or_lose_device([&] { return device_.retire(batch.ticket); });
    if (!batch.traced.empty()) trace::add_batch(std::move(batch.traced), times, batch.submitted_at);
    if (times.size() < 2 || times.back() <= times.front()) continue;
    double seconds = static_cast<double>(times.back() - times.front()) * 1e-9;
    busy_seconds_ += seconds;
    if (settings().learns_costs) costs_.learn(batch.mix, seconds);
  }
}

bool Queue::has_completed(hal::Ticket ticket) {
  poll();
  return ticket <= submitted_ && (running_.empty() || ticket < running_.front().ticket);
}

void Queue::release(std::shared_ptr<void> object) {
  if (open_.commands > 0) {
    open_.released.push_back(std::move(object));
  } else if (!running_.empty()) {
    running_.back().released.push_back(std::move(object));
  }
}

}  // namespace tfdml
