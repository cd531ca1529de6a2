// Plays a card on which every dispatch takes a fixed time, and notes how long it has no work.
#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>

#include "layer.h"

namespace {

using Clock = std::chrono::steady_clock;

std::mutex mutex;
std::map<uint64_t, Clock::time_point> ends;  // By the semaphore's value.
std::atomic<int64_t> dispatches;

void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  ++dispatches;
  NEXT(device_of(commands), vkCmdDispatch)(commands, x, y, z);
}

}  // namespace

void pace_submission(uint64_t value) {
  std::chrono::nanoseconds length(dispatches.exchange(0) * controls.dispatch_nanoseconds);
  if (controls.dispatch_nanoseconds == 0) return;
  std::lock_guard lock(mutex);
  Clock::time_point now = Clock::now(), free = ends.empty() ? now : ends.rbegin()->second;
  controls.idle_nanoseconds += std::chrono::nanoseconds(std::max(now, free) - free).count();
  controls.busy_nanoseconds += length.count();
  ends[value] = std::max(now, free) + length;
}

void await_pace(uint64_t value) {
  std::unique_lock lock(mutex);
  if (!ends.contains(value)) return;
  Clock::time_point end = ends[value];
  lock.unlock();
  std::this_thread::sleep_until(end);
}

uint64_t paced(uint64_t value) {
  std::lock_guard lock(mutex);
  while (ends.contains(value) && ends[value] > Clock::now()) --value;
  return value;
}

PFN_vkVoidFunction slow_card_function(std::string_view name) {
  return name == "vkCmdDispatch" ? untyped(dispatch) : nullptr;
}
