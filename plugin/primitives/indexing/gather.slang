// Picks from [batch, outer, limit, width] by rows of [batch, count]. Variants: T.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(GatherParameters);
TENSOR(0, T, source)
TENSOR(1, Int32, rows)
TENSOR(2, T, target)

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256);
  if (thread >= p.threads) return;
  uint table = thread;
  uint column = p.width.take(table), entry = p.count.take(table);
  uint row = uint(rows().load(int(p.outer.divide(table) * p.count.value + entry)));
  row -= p.first_row;
  if (row >= p.limit && p.first_row > 0) return;
  uint2 value = 0;
  if (row < p.limit) value = source().load(int((table * p.limit + row) * p.width.value + column));
  target().store(int(thread), value);
}
