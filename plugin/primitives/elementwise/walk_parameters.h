// How a shader's threads run over several views of one shape.
#pragma once

#include "shaders/launch.h"

namespace tfdml {

static const uint32_t kMaxWalkRank = 8;

// An item is `lanes` neighbouring elements. The elements are cut into blocks, in each of which
// `span` threads take `items` each, `period` elements apart. Up to three elements are left over,
// and have a thread each.
struct Spread {
  Divisor span;
  uint threads, block_threads, block_elements, lanes;
  uint items, period, rank, unused;
};

struct Walk {
  Spread spread;
  Divisor sizes[kMaxWalkRank];  // Innermost first.
  int4 strides[kMaxWalkRank][kMaxTensors / 4];
  int4 steps[kMaxTensors / 4];  // From one of a thread's items to the next.
};

struct MapParameters {
  uint4 constants[2];
  Walk walk;
};

}  // namespace tfdml
