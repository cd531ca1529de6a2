// Repeats a panel's swaps of rows in the other columns, with a thread for each. Variants: T.

#include "primitives/linalg/linalg_parameters.h"

PARAMETERS(SwapRowsParameters);
TENSOR(0, T, matrices)
TENSOR(1, Int32, distances)

[shader("compute")]
[numthreads(kLinalgGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint which = thread_index(group, local, kLinalgGroupSize);
  if (which >= p.threads) return;
  uint column = p.columns.take(which);
  if (column >= p.first) column += p.width;
  for (uint row = p.first; row < p.first + p.width; row++) {
    int upper = int((which * p.size + column) * p.size + row);
    int lower = upper + distances().load(int(which * p.size + row));
    let value = matrices().load(lower);
    matrices().store(lower, matrices().load(upper));
    matrices().store(upper, value);
  }
}
