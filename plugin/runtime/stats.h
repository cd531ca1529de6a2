// Counters for the whole process.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

namespace tfdml {

class Stats {
 public:
  std::atomic<uint64_t> dispatches = 0;
  std::atomic<uint64_t> directml_dispatches = 0;  // Among the dispatches.
  std::atomic<uint64_t> matrix_dispatches = 0;    // Likewise: those on the matrix units.
  std::atomic<uint64_t> bound_bytes = 0;  // Of the ranges that each shader is given, each once.
  std::atomic<uint64_t> pipelines = 0;    // That a driver has compiled.
  std::atomic<uint64_t> tuning_trials = 0;
  std::atomic<uint64_t> barriers = 0;
  std::atomic<uint64_t> submissions = 0;
  std::atomic<uint64_t> readbacks = 0, readback_bytes = 0;
  std::atomic<uint64_t> uploads = 0, upload_bytes = 0;
  std::atomic<uint64_t> shape_fallbacks = 0;  // Which are not among those listed by op.

  void count_fallback(const std::string& op) {
    std::lock_guard lock(mutex_);
    ++fallbacks_[op];
  }
  std::map<std::string, uint64_t> fallbacks() {
    std::lock_guard lock(mutex_);
    return fallbacks_;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, uint64_t> fallbacks_;
};

inline Stats& stats() {
  static Stats& counters = *new Stats;
  return counters;
}

}  // namespace tfdml
