// Decides where barriers are needed: between commands that touch the same bytes, if either writes.
#pragma once

#include <map>
#include <span>

#include "runtime/memory/address.h"

namespace tfdml {

struct Access {
  Region region;
  bool writes = false;
};

class Hazards {
 public:
  // Notes a command's accesses, and says whether a barrier must come before it.
  bool needs_barrier(std::span<const Access> accesses);
  void clear();

 private:
  class RegionSet {
   public:
    bool overlaps(Region region) const;
    void add(Region region);
    void clear() { ends_.clear(); }

   private:
    std::map<Address, Address> ends_;  // Disjoint, by beginning.
  };

  RegionSet read_;
  RegionSet written_;
};

}  // namespace tfdml
