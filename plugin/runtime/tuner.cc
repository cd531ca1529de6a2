#include "runtime/tuner.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>

#include "runtime/commands/plan.h"
#include "runtime/stats.h"

namespace tfdml {
namespace {

// Below this, waiting for the device takes longer than the work, and drowns any difference.
constexpr double kLeastWork = 1 << 26;
constexpr size_t kMostProblems = 1024;
constexpr double kMostTrialSeconds = 10;
// A first run finds the caches cold, and some drivers compile only then.
constexpr int kTrialsOfEach = 2;
// Another candidate must win by more than the noise.
constexpr double kFirstCandidateFavour = 0.97;

struct Record {
  std::vector<double> seconds;
  int trials = -1;  // A problem that comes only once is not worth any.
};

struct Choice {
  int candidate = 0;
  Record* trial = nullptr;
};

class Tuner {
 public:
  Choice next(std::vector<int64_t> problem, int candidates) {
    std::lock_guard lock(mutex_);
    if (records_.size() == kMostProblems && !records_.contains(problem)) return {};
    Record& record = records_[std::move(problem)];
    if (record.trials < 0) {
      refuse_to_be_planned(true);
      record = {std::vector<double>(candidates, kMostTrialSeconds * 1e3), 0};
      return {};
    }
    if (record.trials < candidates * kTrialsOfEach && spent_ < kMostTrialSeconds) {
      refuse_to_be_planned(true);
      return {record.trials / kTrialsOfEach, &record};
    }
    return {static_cast<int>(std::ranges::min_element(record.seconds) - record.seconds.begin())};
  }

  void report(const Choice& choice, double seconds, bool counts) {
    std::lock_guard lock(mutex_);
    spent_ += seconds;
    if (!counts) return;
    ++choice.trial->trials;
    double& best = choice.trial->seconds[choice.candidate];
    best = std::min(best, seconds * (choice.candidate == 0 ? kFirstCandidateFavour : 1));
  }

 private:
  std::mutex mutex_;
  std::map<std::vector<int64_t>, Record> records_;
  double spent_ = 0;
};

std::atomic<bool (*)()> determinism_probe = nullptr;
thread_local uint64_t trials_begun = 0;

}  // namespace

void run_tuned(Device& device, std::vector<int64_t> problem, double work, int candidates,
               const std::function<void(int candidate)>& run) {
  if (candidates == 1 || work < kLeastWork || is_rehearsing()) return run(0);
  if (is_determinism_required() || settings().skips_dispatches) return run(0);
  static Tuner& tuner = *new Tuner;
  problem.insert(problem.end(), {device.ordinal(), candidates});
  Choice choice = tuner.next(std::move(problem), candidates);
  if (!choice.trial) return run(choice.candidate);

  ++stats().tuning_trials;
  uint64_t number = ++trials_begun;
  device.commands.synchronize();
  double busy_before = device.commands.busy_seconds();
  auto start = std::chrono::steady_clock::now();
  run(choice.candidate);
  device.commands.synchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  // The device's clock leaves out the host's work, such as compiling a pipeline.
  double busy = device.commands.busy_seconds() - busy_before;
  // A candidate that is itself still being tuned is not yet at its best.
  tuner.report(choice, busy > 0 ? busy : elapsed.count(), trials_begun == number);
}

void discard_timing() { ++trials_begun; }

void set_determinism_probe(bool (*is_required)()) { determinism_probe = is_required; }

bool is_determinism_required() {
  auto is_required = determinism_probe.load();
  return is_required && is_required();
}

}  // namespace tfdml
