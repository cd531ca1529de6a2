#include "runtime/memory/spans.h"

#include <algorithm>

#include "base/error.h"

namespace tfdml {
namespace {

constexpr uint64_t kLongestSpan = uint64_t{1} << 38;
// The last would end in the addresses of kNoBuffer.
constexpr size_t kMostSpans = (size_t{1} << 14) - 1;

}  // namespace

Address Spans::add(std::vector<Address> pages, uint64_t page_bytes) {
  if (by_beginning_.size() == kMostSpans || pages.size() * page_bytes > kLongestSpan) {
    throw Error(ErrorCode::kResourceExhausted, "there are no addresses left for so large a tensor");
  }
  Address address = make_address(device_of(pages[0]), 0, 0) | kSpanningBit;
  while (by_beginning_.contains(address)) address += kLongestSpan;
  by_beginning_[address] = {std::move(pages), page_bytes};
  return address;
}

std::vector<Address> Spans::remove(Address address) {
  auto entry = by_beginning_.extract(address);
  return entry ? std::move(entry.mapped().pages) : std::vector<Address>{};
}

std::vector<Region> Spans::parts_of(Region region) const {
  auto found = by_beginning_.find(round_down(region.begin, kLongestSpan));
  std::vector<Region> parts;
  for (Address next = region.begin; next < region.end;) {
    uint64_t offset = next % kLongestSpan;
    if (found == by_beginning_.end() ||
        offset / found->second.page_bytes >= found->second.pages.size()) {
      throw Error(ErrorCode::kInternal, "a tensor lies outside the memory of its GPU");
    }
    const auto& [pages, page_bytes] = found->second;
    Address begin = pages[offset / page_bytes] + offset % page_bytes;
    uint64_t bytes = std::min(page_bytes - offset % page_bytes, region.end - next);
    parts.push_back({begin, begin + bytes});
    next += bytes;
  }
  return parts;
}

}  // namespace tfdml
