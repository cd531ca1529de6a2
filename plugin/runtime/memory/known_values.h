// What the host knows of device memory that nothing has written over since, with no wait.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/memory/address.h"

namespace tfdml {

struct Check;  // runtime/checks.h

// No value lies outside these.
struct Bounds {
  double least, most;

  bool holds(double value) const { return least <= value && value <= most; }
};

struct Knowledge {
  Region region;
  std::shared_ptr<const std::vector<std::byte>> bytes;  // Of an upload.
  // Or else these, of the values when they are read as this dtype.
  Bounds bounds = {};
  int dtype = 0;
  std::shared_ptr<Check> proof;  // If set, they hold only if it passes.
};

// The caller serialises all calls.
class KnownValues {
 public:
  void note_upload(Region region, const void* values);
  void note(Knowledge knowledge);
  void forget(Region region);
  // Of a region that holds this one.
  std::optional<Knowledge> find(Region region) const;

 private:
  std::map<Address, Knowledge> by_beginning_;
  uint64_t bytes_kept_ = 0;
};

}  // namespace tfdml
