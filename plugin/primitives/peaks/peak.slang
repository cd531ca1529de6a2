// Multiply-adds and nothing else, to measure the most that a device can do.

#include "primitives/peaks/peak_parameters.h"

PARAMETERS(PeakParameters);
TENSOR(0, Float32, target)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  static_assert(kPeakChains == 12, "there are three vectors of four");
  float4 a = float(thread) + float4(1, 2, 3, 4), b = a + 4, c = b + 4, factor = p.factor;
  for (uint step = 0; step < p.steps; step++) {
    [ForceUnroll] for (int i = 0; i < kPeakUnrolled; i++) {
      a = mad(a, factor, factor);
      b = mad(b, factor, factor);
      c = mad(c, factor, factor);
    }
  }
  target().store(int(thread), dot(a + b + c, 1));
}
