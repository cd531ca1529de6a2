// A device's memory, and the copies to and from it. Any thread may use it.
#pragma once

#include "runtime/channel.h"
#include "runtime/memory/staging.h"

namespace tfdml {

class DeviceMemory {
 public:
  explicit DeviceMemory(Channel& channel)
      : channel_(channel), uploads_(*channel.driver, channel.queue) {}

  Address allocate(uint64_t bytes);
  void free(Address address) noexcept;
  void empty_cache();
  MemoryInfo info();
  // The lower of this and TF_DIRECTML_MEMORY_LIMIT_MB holds. Zero is no limit.
  void limit(uint64_t bytes);
  void reset_peak();

  // Returns once `source` has been read.
  void upload(Address target, const void* source, uint64_t bytes);
  // Returns once `target` has been written.
  void download(void* target, Address source, uint64_t bytes);

  std::optional<Knowledge> recall(Region region);
  void note(Knowledge knowledge);

 private:
  friend class Device;

  void download_piece(void* target, Address source, uint64_t bytes);

  Channel& channel_;
  UploadRing uploads_;
  std::mutex readback_mutex_;
  std::unique_ptr<hal::Buffer> readback_;
};

}  // namespace tfdml
