#include "runtime/rehearsal.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>

#include "runtime/commands/plan.h"
#include "runtime/device.h"

namespace tfdml {
namespace {

struct Stage {
  std::mutex mutex;
  std::deque<std::function<void()>> waiting;
  unsigned threads = 0;
};
Stage& stage = *new Stage;

// A thread ends when there is nothing left, so that an idle process has none.
void work_through_rehearsals() {
  std::unique_lock lock(stage.mutex);
  while (!stage.waiting.empty()) {
    std::function<void()> work = std::move(stage.waiting.front());
    stage.waiting.pop_front();
    lock.unlock();
    try {
      work();
    } catch (const std::exception&) {
    }
    lock.lock();
  }
  --stage.threads;
}

}  // namespace

void rehearse(Device& device, std::function<void()> work) {
  static const unsigned most_threads = std::clamp(std::thread::hardware_concurrency(), 2u, 9u) - 1;
  std::lock_guard lock(stage.mutex);
  stage.waiting.push_back([&device, work = std::move(work)] {
    Plan plan(true);
    {
      Plan::Making making(plan);
      work();
    }
    for (const Plan::Step& step : plan.steps) {
      if (step.shader) device.pipelines.compile(step.shader);
    }
  });
  if (stage.threads == most_threads) return;
  try {
    std::thread(work_through_rehearsals).detach();
    ++stage.threads;
  } catch (const std::system_error&) {
    stage.waiting.pop_back();
  }
}

}  // namespace tfdml
