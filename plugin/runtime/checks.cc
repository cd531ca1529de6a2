#include "runtime/checks.h"

#include <cstring>

namespace tfdml {

Region Checks::word_of(Fault fault) const {
  Address word = words_ + fault % kWords * sizeof(Fault);
  return {word, word + sizeof(Fault)};
}

std::shared_ptr<Check> Checks::begin(int64_t step) {
  constexpr uint64_t kBytes = kWords * sizeof(Fault);
  return channel_.locked([&] {
    if (!readback_) {
      auto create = [&](hal::MemoryKind kind) {
        return channel_.with_room([&] { return channel_.driver->create_buffer(kBytes, kind); });
      };
      if (!words_) words_ = channel_.allocator.allocate(kBytes);
      // A word must not happen to hold the number of a check that is yet to come.
      std::unique_ptr<hal::Buffer> zeros = create(hal::MemoryKind::kUpload);
      std::unique_ptr<hal::Buffer> readback = create(hal::MemoryKind::kReadback);
      std::memset(zeros->mapped(), 0, kBytes);
      Access access{{words_, words_ + kBytes}, true};
      channel_.queue.begin_command(copy_kind(), kBytes, {&access, 1});
      channel_.driver->copy({zeros.get(), 0, kBytes}, channel_.allocator.resolve(access.region));
      channel_.queue.release(std::move(zeros));
      readback_ = std::move(readback);
    }
    for (;;) {
      std::weak_ptr<Check>& owner = owners_[++newest_ % kWords];
      std::shared_ptr<Check> earlier = owner.lock();
      if (newest_ == kNoFault || (earlier && earlier->state == Check::kRecording)) continue;
      if (earlier && earlier->state == Check::kPending) {
        channel_.queue.wait(earlier->ticket);
        read(*earlier);
      }
      auto check = std::make_shared<Check>();
      check->fault = newest_;
      check->step = step;
      owner = check;
      return check;
    }
  });
}

void Checks::end(Check& check) {
  channel_.locked([&] {
    Region word = word_of(check.fault);
    channel_.record_download(word, *readback_, word.begin - words_);
    channel_.queue.submit();
    check.ticket = channel_.queue.newest();
    check.state = Check::kPending;
  });
}

void Checks::read(Check& check) {
  if (check.state != Check::kPending) return;
  uint64_t offset = word_of(check.fault).begin - words_;
  Fault word = kNoFault;
  readback_->invalidate(offset, sizeof word);
  std::memcpy(&word, readback_->mapped() + offset, sizeof word);
  check.state = word == check.fault ? Check::kFailed : Check::kPassed;
}

bool Checks::passes(Check& check) {
  if (check.state == Check::kPending) {
    channel_.wait_unlocked(check.ticket);
    channel_.locked([&] { read(check); });
  }
  return check.state == Check::kPassed;
}

bool Checks::has_passed(Check& check) {
  if (check.state == Check::kPending) {
    channel_.locked([&] {
      if (channel_.queue.has_completed(check.ticket)) read(check);
    });
  }
  return check.state == Check::kPassed;
}

}  // namespace tfdml
