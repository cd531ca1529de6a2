// Small uploads that nothing has written over since, whose values need no wait for the GPU.
#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <vector>

#include "runtime/memory/address.h"

namespace tfdml {

class KnownUploads {
 public:
  void note(Region region, const void* values) {
    forget(region);
    if (region.end - region.begin > kMostBytes) return;
    const auto* first = static_cast<const std::byte*>(values);
    values_[region.begin].assign(first, first + (region.end - region.begin));
  }
  void forget(Region region) {
    auto first = values_.lower_bound(region.begin);
    if (first != values_.begin()) {
      auto before = std::prev(first);
      if (before->first + before->second.size() > region.begin) first = before;
    }
    values_.erase(first, values_.lower_bound(region.end));
  }
  // False unless the region is one of them.
  bool recall(Region region, void* target) const {
    auto found = values_.find(region.begin);
    if (found == values_.end() || found->second.size() != region.end - region.begin) return false;
    std::memcpy(target, found->second.data(), found->second.size());
    return true;
  }

 private:
  static constexpr uint64_t kMostBytes = 4096;

  std::map<Address, std::vector<std::byte>> values_;
};

}  // namespace tfdml
