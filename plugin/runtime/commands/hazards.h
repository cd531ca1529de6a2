// Decides where barriers are needed: between commands that touch the same bytes, if either writes.
#pragma once

#include <span>
#include <vector>

#include "runtime/memory/address.h"

namespace tfdml {

struct Access {
  Region region;
  bool writes = false;
};

class RegionSet {
 public:
  bool overlaps(Region region) const;
  void add(Region region);
  void clear() { regions_.clear(); }

 private:
  std::vector<Region> regions_;  // Disjoint, and in order.
};

class Hazards {
 public:
  // Notes a command's accesses, and says whether a barrier must come before it.
  bool needs_barrier(std::span<const Access> accesses);
  void clear();

 private:
  RegionSet read_;
  RegionSet written_;
};

}  // namespace tfdml
