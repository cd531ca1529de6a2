// Errors that only a shader can see, such as an index out of range.
//
// A check has a word on the device. The shader skips what is invalid, and writes the check's own
// number there. Once the word has been copied back, the host knows whether the check has passed.
#pragma once

#include <array>

#include "runtime/channel.h"

namespace tfdml {

// The number of a check, which a dispatch is given.
using Fault = uint32_t;
inline constexpr Fault kNoFault = 0;

struct Check {
  enum State { kRecording, kPending, kPassed, kFailed };

  Fault fault = kNoFault;
  std::atomic<State> state = kRecording;
  hal::Ticket ticket = 0;
  int64_t step = 0;  // TensorFlow's.
};

// Any thread may use it.
class Checks {
 public:
  explicit Checks(Channel& channel) : channel_(channel) {}

  std::shared_ptr<Check> begin(int64_t step);
  // Follows its last dispatch. What comes later goes in another batch, which need not be waited
  // for.
  void end(Check& check);
  // Waits for the GPU to have come so far.
  bool passes(Check& check);
  // Whether it is known to have passed, with no wait.
  bool has_passed(Check& check);

  // The channel's mutex is held.
  Region word_of(Fault fault) const;

 private:
  friend class Device;

  static constexpr uint32_t kWords = 1024;

  void read(Check& check);

  Channel& channel_;
  Address words_ = 0;
  std::unique_ptr<hal::Buffer> readback_;
  std::array<std::weak_ptr<Check>, kWords> owners_;
  Fault newest_ = kNoFault;
};

}  // namespace tfdml
