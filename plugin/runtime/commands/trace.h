// Notes when each command ran on the device, and for which op, while a profiler asks.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/settings.h"

namespace tfdml::trace {

// One call of a kernel, or one copy. Times are nanoseconds since 1970.
struct Call {
  std::string name;  // Of the node; empty for a copy.
  std::string op;
  uint32_t device = 0;
  uint32_t thread = 0;
  int64_t began = 0;
};

struct Command {
  std::shared_ptr<const Call> call;  // Null for the runtime's own commands.
  std::string shader;                // Empty if it is none.
  int64_t began = 0, ended = 0;
};

inline std::atomic<bool> is_on = false;

int64_t now();
void start();
// The commands of the batches that have retired since start().
std::vector<Command> stop();

// Names the call that this thread's commands belong to, for a profile or a lost device's error.
class Scope {
 public:
  Scope(std::string_view name, std::string_view op, int device) {
    if (is_on.load(std::memory_order_relaxed) || settings().debug) enter(name, op, device);
  }
  Scope(const Scope&) = delete;
  ~Scope() {
    if (call_) leave();
  }

  static std::shared_ptr<const Call> current();

 private:
  void enter(std::string_view name, std::string_view op, int device);
  void leave();

  std::shared_ptr<const Call> call_;
  const Scope* outer_ = nullptr;
};

// `times` are on the device's clock: the start of each command, and the end of the last.
// `submitted` is on the host's.
void add_batch(std::vector<Command> commands, const std::vector<uint64_t>& times,
               int64_t submitted);

}  // namespace tfdml::trace
