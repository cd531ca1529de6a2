// An optimizer's formula, applied to some rows. The generator defines the tensors after the first
// two, and LOAD_ALL, STEP (which reads the gradient `g`) and STORE_ALL.
//
// Steps on one row do not commute, so one thread takes them in order, for one column. In the first
// pass it stops at the end of the next block of entries. Then each further block has a pass.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(SparseStepParameters);
TENSOR(0, Int32, rows)
TENSOR(1, Int32, order)

int integer(uint i) { return p.option; }

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint begin = thread_index(group, local, 64);
  if (begin >= p.threads) return;
  int column = int(p.width.take(begin)), width = int(p.width.value);
  begin += p.resume_at;
  int row = rows().load(int(begin));
  if (row < 0) return;
  uint end = (begin / p.block + 2) * p.block;
  if (p.resume_at > 0) {
    if (rows().load(int(begin - p.block - 1)) != row) return;
    end = begin + p.block;
  } else if (begin > 0) {
    if (rows().load(int(begin - 1)) == row) return;
  }

  int cell = row * width + column;
  LOAD_ALL
  for (int at = int(begin); at < min(end, p.count); at++) {
    if (rows().load(at) != row) break;
    float g = g_tensor().load(order().load(at) * width + column);
    STEP
  }
  STORE_ALL
}
