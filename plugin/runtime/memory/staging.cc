#include "runtime/memory/staging.h"

#include <utility>

namespace tfdml {

hal::Range UploadRing::take(uint64_t bytes) {
  if (used_ + bytes > kStagingBytes) {
    size_t next = (current_ + 1) % chunks_.size();
    queue_.wait(chunks_[next].busy_until);
    current_ = next;
    used_ = 0;
  }
  std::unique_ptr<hal::Buffer>& buffer = chunks_[current_].buffer;
  if (!buffer) buffer = device_.create_buffer(kStagingBytes, hal::MemoryKind::kUpload);
  return {buffer.get(), std::exchange(used_, round_up(used_ + bytes, 64)), bytes};
}

}  // namespace tfdml
