// Running products of floats, a thread for each line. Only the CPU's own order gives its values where
// a product overflows, or underflows and then stays zero. Variants: T and Wide.

#include "primitives/reductions/team_parameters.h"

PARAMETERS(RunningProductParameters);
TENSOR(0, T, source)
TENSOR(1, Wide, carries)
TENSOR(2, T, target)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint lane = thread_index(group, local, 64), outer = lane;
  if (lane >= p.lines) return;
  uint inner = p.inner.take(outer);
  T.Value total = p.begin > 0 ? carries().load(int(lane)) : T.Value(1);
  for (uint k = p.begin; k < p.end; k++) {
    uint place = p.reverse != 0 ? p.length - 1 - k : k;
    int index = int((outer * p.length + place) * p.inner.value + inner);
    T.Value previous = total;
    total *= source().load(index);
    target().store(index, p.exclusive != 0 ? previous : total);
  }
  carries().store(int(lane), total);
}
