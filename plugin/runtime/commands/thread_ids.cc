#include "runtime/commands/thread_ids.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <map>
#include <mutex>
#include <thread>
#endif

namespace tfdml {

#ifdef _WIN32

uint32_t short_thread_id() { return GetCurrentThreadId(); }
int64_t long_thread_id(uint32_t short_id) { return short_id; }

#else

namespace {

std::mutex& mutex = *new std::mutex;
auto& long_ids = *new std::map<uint32_t, int64_t>;

}  // namespace

uint32_t short_thread_id() {
  thread_local const uint32_t id = [] {
    size_t hash = std::hash<std::thread::id>()(std::this_thread::get_id());
    std::lock_guard lock(mutex);
    long_ids[static_cast<uint32_t>(hash)] = static_cast<int64_t>(hash);
    return static_cast<uint32_t>(hash);
  }();
  return id;
}

int64_t long_thread_id(uint32_t short_id) {
  std::lock_guard lock(mutex);
  return long_ids.at(short_id);
}

#endif

}  // namespace tfdml
