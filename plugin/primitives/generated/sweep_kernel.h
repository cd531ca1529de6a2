// Writes the kernel for some sweeps, once they are planned.
#pragma once

#include <optional>

#include "primitives/generated/kernel.h"
#include "primitives/generated/sweep.h"
#include "primitives/reductions/team_parameters.h"

namespace tfdml {

// The work of some of a dispatch's groups: sweeps over one shape, whose views are broadcast to it.
// Each thread takes the same elements in all of them.
struct Segment {
  std::vector<Sweep> sweeps;
  Dims outer, looped, inner;  // The axes. Lines run along the looped ones.
  int lanes = 1;
  std::optional<Teams> teams;  // Without them, a thread has one element or quad, and no loop.
  std::vector<Operand>
      partials;  // Where each chunk of a line leaves its totals, if it has several.

  bool is_along() const { return teams && inner.empty(); }
  const Dims& lane_axes() const { return is_along() ? looped : inner; }
  int64_t groups() const;
  double group_work() const;
};

void launch_segments(Device& device, std::span<const Segment* const> segments, Fault fault);

}  // namespace tfdml
