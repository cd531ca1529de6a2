// A bounded ring of upload memory. The caller serialises all calls.
#pragma once

#include <array>
#include <memory>

#include "hal/device.h"
#include "runtime/commands/queue.h"

namespace tfdml {

inline constexpr uint64_t kStagingBytes = 8 << 20;

class UploadRing {
 public:
  UploadRing(hal::Device& device, Queue& queue) : device_(device), queue_(queue) {}

  // Room for up to kStagingBytes. May wait for the device to finish with an earlier upload.
  hal::Range take(uint64_t bytes);
  // Keeps the room last taken until the command just recorded has run.
  void hold() { chunks_[current_].busy_until = queue_.newest(); }
  // The device must be idle.
  void release() { chunks_ = {}; }

 private:
  struct Chunk {
    std::unique_ptr<hal::Buffer> buffer;
    hal::Ticket busy_until = 0;
  };

  hal::Device& device_;
  Queue& queue_;
  std::array<Chunk, 4> chunks_;
  size_t current_ = 0;
  uint64_t used_ = 0;
};

}  // namespace tfdml
