#include "runtime/commands/hazards.h"

#include <algorithm>

namespace tfdml {

bool Hazards::needs_barrier(std::span<const Access> accesses) {
  bool hazard = std::ranges::any_of(accesses, [&](const Access& access) {
    return written_.overlaps(access.region) || (access.writes && read_.overlaps(access.region));
  });
  if (hazard) clear();
  for (const Access& access : accesses) (access.writes ? written_ : read_).add(access.region);
  return hazard;
}

void Hazards::clear() {
  read_.clear();
  written_.clear();
}

bool Hazards::RegionSet::overlaps(Region region) const {
  auto after = ends_.lower_bound(region.end);
  return after != ends_.begin() && std::prev(after)->second > region.begin;
}

void Hazards::RegionSet::add(Region region) {
  while (overlaps(region)) {
    auto other = std::prev(ends_.lower_bound(region.end));
    region = {std::min(region.begin, other->first), std::max(region.end, other->second)};
    ends_.erase(other);
  }
  ends_[region.begin] = region.end;
}

}  // namespace tfdml
