// Turns each index, of `depth` coordinates, into the number of a row, or -1 if it names none.
// Variants: Index.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(LocateParameters);
TENSOR(0, Index, indices)
TENSOR(1, Int32, rows)
ERROR_FLAG(2)

int row_of(int entry) {
  int row = 0;
  for (uint axis = 0; axis < p.depth; axis++) {
    Index.Value coordinate = indices().load(entry * p.stride + int(axis));
    int size = p.sizes[axis / 4][axis % 4];
    if (coordinate < 0 || coordinate >= size) return -1;
    row = row * size + int(coordinate);
  }
  return row;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.count) return;
  int entry = int(thread), row = row_of(entry);
  rows().store(entry, row);
  if (row < 0 && (p.drops_negative == 0 || indices().load(entry * p.stride) >= 0)) fault();
  if (p.order != IndexOrder::kAny && entry > 0) {
    if (row - row_of(entry - 1) < (p.order == IndexOrder::kRising ? 1 : 0)) fault();
  }
}
