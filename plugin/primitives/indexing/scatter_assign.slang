// Of each run of equal rows, the last update is written. Variants: T.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(ScatterAssignParameters);
TENSOR(0, Int32, rows)
TENSOR(1, Int32, order)
TENSOR(2, T, updates)
TENSOR(3, T, target)

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint at = thread_index(group, local, 256);
  if (at >= p.threads) return;
  int column = int(p.width.take(at)), width = int(p.width.value);
  int row = rows().load(int(at));
  uint next = min(at + 1, p.count - 1);
  if (row < 0 || (next != at && rows().load(int(next)) == row)) return;
  int entry = p.reordered != 0 ? order().load(int(at)) : int(at);
  target().store(row * width + column, updates().load(entry * width + column));
}
