#include "runtime/commands/trace.h"

#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "base/log.h"
#include "runtime/commands/thread_ids.h"

namespace tfdml::trace {
namespace {

constexpr size_t kMostCommands = 1'000'000;

struct Recording {
  std::mutex mutex;
  std::vector<Command> commands;
  // From each device's clock to the host's. No batch starts before it is submitted, and one that
  // finds the device idle starts at once, so the largest difference seen is the true one.
  std::map<uint32_t, int64_t> offsets;
};
Recording& recording = *new Recording;

thread_local const Scope* innermost = nullptr;

}  // namespace

int64_t now() {
  auto elapsed = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(elapsed).count();
}

void start() {
  stop();
  is_on = true;
}

std::vector<Command> stop() {
  std::lock_guard lock(recording.mutex);
  is_on = false;
  for (Command& command : recording.commands) {
    int64_t offset = recording.offsets[command.call->device];
    command.began += offset;
    command.ended += offset;
  }
  recording.offsets.clear();
  return std::exchange(recording.commands, {});
}

std::shared_ptr<const Call> Scope::current() { return innermost ? innermost->call_ : nullptr; }

void Scope::enter(std::string_view name, std::string_view op, int device) {
  call_ = std::make_shared<const Call>(Call{
      std::string(name), std::string(op), static_cast<uint32_t>(device), short_thread_id(), now()});
  outer_ = std::exchange(innermost, this);
}

void Scope::leave() { innermost = outer_; }

void add_batch(std::vector<Command> commands, const std::vector<uint64_t>& times,
               int64_t submitted) {
  if (times.size() != commands.size() + 1) {
    return warn_once("the profile lacks some of the GPU's work, as its driver gave no timings");
  }
  std::lock_guard lock(recording.mutex);
  if (!is_on) return;
  if (recording.commands.size() >= kMostCommands) {
    return warn_once("the profile holds only the GPU's first million commands");
  }
  int64_t offset = submitted - static_cast<int64_t>(times[0]);
  for (size_t i = 0; i < commands.size(); ++i) {
    Command& command = commands[i];
    if (!command.call || times[i + 1] < times[i]) continue;
    int64_t& largest = recording.offsets.try_emplace(command.call->device, offset).first->second;
    if (offset > largest) largest = offset;
    command.began = static_cast<int64_t>(times[i]);
    command.ended = static_cast<int64_t>(times[i + 1]);
    recording.commands.push_back(std::move(command));
  }
}

}  // namespace tfdml::trace
