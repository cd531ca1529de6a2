#include "runtime/memory/span_windows.h"

#include <algorithm>

namespace tfdml {

SpanWindows::SpanWindows(DeviceMemory& memory, std::span<const Binding> given)
    : bindings(given.begin(), given.end()), memory_(memory) {
  std::vector<Access> accesses;
  for (const auto& [first, access] : given) {
    if (is_spanning(first)) accesses.push_back({as_bound(access.region), access.writes});
  }
  // Those that overlap share a window, or one's copy would undo what the other writes.
  std::ranges::sort(accesses, {}, [](const Access& each) { return each.region.begin; });
  for (const Access& each : accesses) {
    if (windows_.empty() || windows_.back().access.region.end <= each.region.begin) {
      windows_.push_back({each});
    }
    Access& last = windows_.back().access;
    last = {{last.region.begin, std::max(last.region.end, each.region.end)},
            last.writes || each.writes};
  }
  for (Window& window : windows_) {
    Region region = window.access.region;
    require(region.end - region.begin <= memory.largest_buffer());
    window.parts = memory.parts_of(region);
    if (window.parts.size() > 1) {
      Address next = memory.allocate(region.end - region.begin);
      window.copy = {reinterpret_cast<void*>(next), {&memory}};
      for (Region part : window.parts) {
        memory.copy(part, next);
        next += part.end - part.begin;
      }
    }
    Address shift = window.address() - region.begin;
    for (auto& [first, access] : bindings) {
      if (access.region.begin < region.begin || access.region.end > region.end) continue;
      first += shift;
      access.region = {access.region.begin + shift, access.region.end + shift};
    }
  }
}

void SpanWindows::write_back() {
  for (const Window& window : windows_) {
    if (!window.copy || !window.access.writes) continue;
    Address next = window.address();
    for (Region part : window.parts) {
      memory_.copy({next, next + (part.end - part.begin)}, part.begin);
      next += part.end - part.begin;
    }
  }
}

}  // namespace tfdml
