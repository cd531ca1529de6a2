#include "base/log.h"

#include <atomic>
#include <mutex>
#include <set>

#include "base/environment.h"

namespace tfdml {
namespace {

std::atomic<int> defects = 0;

}  // namespace

void warn_once(const std::string& message) {
  constexpr size_t kMostMessages = 4096;
  // Leaked, since TensorFlow's threads may still warn while the process exits.
  static auto& mutex = *new std::mutex;
  static auto& seen = *new std::set<std::string>;
  std::lock_guard lock(mutex);
  if (seen.size() >= kMostMessages || !seen.insert(message).second) return;
  write_to_standard_error("tensorflow-directml: " + message + "\n");
}

void report_defect(const std::string& message) {
  ++defects;
  warn_once(message + ". This is a fault in the plugin: please report it");
}

int defect_count() { return defects; }

}  // namespace tfdml
