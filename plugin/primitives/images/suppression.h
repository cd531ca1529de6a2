#pragma once

#include "primitives/scratch.h"

namespace tfdml {

struct SuppressionRules {
  int64_t picks;
  float most_overlap, least_score;
  bool refuses_ties;  // Otherwise the earlier box wins.
  Fault fault;        // For such a tie, and for a box that is not finite.
};

// [examples, classes, picks] each, best first. Past the last, they are -1 and minus infinity.
struct Picked {
  Scratch boxes, scores;
};

// Of float32 [examples, classes, boxes, 4] and [examples, classes, boxes].
Picked suppress_overlaps(Device& device, const View& boxes, const View& scores,
                         const SuppressionRules& rules);

}  // namespace tfdml
