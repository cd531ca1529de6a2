#include "primitives/reductions/teams.h"

#include <algorithm>
#include <bit>

#include "primitives/view.h"

namespace tfdml {
namespace {

// A thread with fewer steps is not worth starting.
constexpr int64_t kLeastSteps = 4;
// Nor is another pass worth its dispatch, if one team can do a line in this many.
constexpr int64_t kStepsBeforeAnotherPass = 32;

int64_t power_of_two(int64_t at_least) { return std::bit_ceil<uint64_t>(at_least); }

}  // namespace

Teams plan_teams(const Device& device, int64_t outer, int64_t length, int64_t inner,
                 const TeamLimits& limits) {
  narrow(outer * length * inner);
  bool software = device.features().software;
  // Memory is read well only where this many neighbouring threads read neighbouring elements.
  int64_t neighbours = software ? 8 : 32, threads_to_fill = software ? 1 << 10 : 1 << 16;
  int64_t width = std::min(power_of_two(inner), neighbours), blocks = ceil_div(inner, width);

  int64_t for_short_chains = ceil_div(length, limits.most_steps);
  int64_t for_speed = std::max(neighbours / width, threads_to_fill / (outer * blocks * width));
  int64_t members = std::max(
      {for_short_chains, std::min(for_speed, length / (software ? 4 * kLeastSteps : kLeastSteps)),
       int64_t{1}});
  // A barrier is dear on a software adapter, so there a team keeps to one subgroup if it may.
  int64_t largest = kTeamGroupSize / width;
  if (software) {
    int64_t needed = limits.whole_lines ? power_of_two(for_short_chains) : 1;
    largest = std::clamp(needed, neighbours / width, largest);
  }
  int64_t size = std::min(power_of_two(members), largest);

  int64_t enough =
      limits.whole_lines ? limits.most_steps : std::min(limits.most_steps, kStepsBeforeAnotherPass);
  int64_t chunks = ceil_div(length, size) <= enough ? 1 : ceil_div(members, size);
  int64_t steps = std::max<int64_t>(ceil_div(length, size * chunks), 1);
  Teams teams{.column_blocks = blocks,
              .chunks = std::max<int64_t>(ceil_div(length, size * steps), 1),
              .outer = outer,
              .length = length,
              .inner = inner,
              .steps = steps,
              .width_log2 = std::countr_zero<uint64_t>(width),
              .size_log2 = std::countr_zero<uint64_t>(size)};
  narrow(threads_of(teams));
  return teams;
}

}  // namespace tfdml
