// Tensors that are too large for one buffer. Each has one range of addresses, and lies in pages.
// The caller serialises all calls.
#pragma once

#include <map>
#include <vector>

#include "runtime/memory/address.h"

namespace tfdml {

class Spans {
 public:
  // All pages but the last have `page_bytes`.
  Address add(std::vector<Address> pages, uint64_t page_bytes);
  // Gives its pages.
  std::vector<Address> remove(Address address);
  // Where the region lies in the pages, in order.
  std::vector<Region> parts_of(Region region) const;

 private:
  struct Span {
    std::vector<Address> pages;
    uint64_t page_bytes;
  };

  std::map<Address, Span> by_beginning_;
};

}  // namespace tfdml
