// A device's memory, and the copies to and from it. Any thread may use it.
#pragma once

#include "runtime/channel.h"
#include "runtime/memory/spans.h"
#include "runtime/memory/staging.h"

namespace tfdml {

class DeviceMemory {
 public:
  explicit DeviceMemory(Channel& channel)
      : channel_(channel), uploads_(*channel.driver, channel.queue) {}

  // More bytes than the largest buffer's get a spanning address.
  Address allocate(uint64_t bytes);
  void free(Address address) noexcept;
  void empty_cache();
  MemoryInfo info();
  // The lower of this and TF_DIRECTML_MEMORY_LIMIT_MB holds. Zero is no limit.
  void limit(uint64_t bytes);
  void reset_peak();

  uint64_t largest_buffer() const;
  // The bytes of a spanning tensor that one dispatch should be given. Few parts so short cross from
  // one buffer to the next.
  uint64_t longest_part() const;
  // Where a region lies, in the buffers.
  std::vector<Region> parts_of(Region region);
  // From one buffer to another.
  void copy(Region source, Address target);

  // Returns once `source` has been read.
  void upload(Address target, const void* source, uint64_t bytes);
  // Returns once `target` has been written.
  void download(void* target, Address source, uint64_t bytes);

  std::optional<Knowledge> recall(Region region);
  void note(Knowledge knowledge);

 private:
  friend class Device;

  Address allocate_span(uint64_t bytes);
  // Calls `action` with the address, the offset and the size of each piece that staging has room
  // for.
  void in_pieces(Address address, uint64_t bytes, auto action);
  void download_piece(void* target, Address source, uint64_t bytes);

  Channel& channel_;
  Spans spans_;  // The channel's mutex guards it.
  UploadRing uploads_;
  std::mutex readback_mutex_;
  std::unique_ptr<hal::Buffer> readback_;
};

}  // namespace tfdml
