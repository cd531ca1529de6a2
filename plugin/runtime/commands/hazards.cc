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

bool RegionSet::overlaps(Region region) const {
  auto next = std::ranges::upper_bound(regions_, region.begin, {}, &Region::end);
  return next != regions_.end() && next->begin < region.end;
}

void RegionSet::add(Region region) {
  auto first = std::ranges::upper_bound(regions_, region.begin, {}, &Region::end), last = first;
  for (; last != regions_.end() && last->begin < region.end; ++last) {
    region = {std::min(region.begin, last->begin), std::max(region.end, last->end)};
  }
  regions_.insert(regions_.erase(first, last), region);
}

}  // namespace tfdml
