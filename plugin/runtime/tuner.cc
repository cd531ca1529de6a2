#include "runtime/tuner.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>

namespace tfdml {
namespace {

// Below this, waiting for the device takes longer than the work, and drowns any difference.
constexpr double kLeastWork = 1 << 26;
constexpr size_t kMostProblems = 1024;
constexpr double kMostTrialSeconds = 10;
// A way's first run may include compiling its shader.
constexpr int kTrialsOfEach = 2;
// Another way must win by more than the noise.
constexpr double kFirstWayFavour = 0.97;

struct Record {
  std::vector<double> seconds;
  int trials = -1;  // A problem that comes only once is not worth any.
};

struct Turn {
  int way = 0;
  Record* trial = nullptr;
};

class Tuner {
 public:
  Turn next(std::vector<int64_t> problem, int ways) {
    std::lock_guard lock(mutex_);
    if (records_.size() == kMostProblems && !records_.contains(problem)) return {};
    Record& record = records_[std::move(problem)];
    if (record.trials < 0) {
      record = {std::vector<double>(ways, kMostTrialSeconds * 1e3), 0};
      return {};
    }
    if (record.trials < ways * kTrialsOfEach && spent_ < kMostTrialSeconds) {
      return {record.trials / kTrialsOfEach, &record};
    }
    return {static_cast<int>(std::ranges::min_element(record.seconds) - record.seconds.begin())};
  }

  void report(const Turn& turn, double seconds, bool counts) {
    std::lock_guard lock(mutex_);
    if (!counts) return;
    spent_ += seconds;
    ++turn.trial->trials;
    double& best = turn.trial->seconds[turn.way];
    best = std::min(best, seconds * (turn.way == 0 ? kFirstWayFavour : 1));
  }

 private:
  std::mutex mutex_;
  std::map<std::vector<int64_t>, Record> records_;
  double spent_ = 0;
};

std::atomic<bool (*)()> determinism_probe = nullptr;
thread_local uint64_t trials_begun = 0;

}  // namespace

void run_tuned(Device& device, std::vector<int64_t> problem, double work, int ways,
               const std::function<void(int way)>& run) {
  if (ways == 1 || work < kLeastWork) return run(0);
  if (auto is_required = determinism_probe.load(); is_required && is_required()) return run(0);
  static Tuner& tuner = *new Tuner;
  problem.insert(problem.end(), {device.ordinal(), ways});
  Turn turn = tuner.next(std::move(problem), ways);
  if (!turn.trial) return run(turn.way);

  uint64_t number = ++trials_begun;
  device.synchronize();
  auto start = std::chrono::steady_clock::now();
  run(turn.way);
  device.synchronize();
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  // A way that is itself still being tuned is not yet at its best.
  tuner.report(turn, elapsed.count(), trials_begun == number);
}

void set_determinism_probe(bool (*is_required)()) { determinism_probe = is_required; }

}  // namespace tfdml
