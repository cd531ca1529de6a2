// Plans how threads share the lines along the middle axis of [outer, length, inner].
#pragma once

#include "primitives/reductions/team_parameters.h"
#include "runtime/device.h"

namespace tfdml {

struct TeamLimits {
  // Short chains keep threads brief, and rounding errors small.
  int64_t most_steps = 256;
  // Whether a line is given to one team wherever `most_steps` allows it.
  bool whole_lines = false;
};

// The sizes count what a thread reads at once. Only `length` may be zero.
Teams plan_teams(const Device& device, int64_t outer, int64_t length, int64_t inner,
                 const TeamLimits& limits = {});

inline int64_t threads_of(const Teams& teams) {
  return teams.outer * teams.chunks.value * teams.column_blocks.value
         << (teams.width_log2 + teams.size_log2);
}

// Starting a thread, and joining its result to the others', costs as much as some steps.
inline int64_t work_of(const Teams& teams) { return threads_of(teams) * (teams.steps + 4) * 8; }

}  // namespace tfdml
