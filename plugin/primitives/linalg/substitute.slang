// Forward substitution with a small lower triangle, in place, with a thread for each right-hand side.
// Variants: T.

#include "primitives/linalg/linalg_parameters.h"

PARAMETERS(SubstituteParameters);
TENSOR(0, T, factor)
TENSOR(1, T, sides)

[shader("compute")]
[numthreads(kLinalgGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint rest = thread_index(group, local, kLinalgGroupSize);
  if (rest >= p.threads) return;
  int side = int(p.columns.take(rest)) * p.sides.column, row = 0;
  [ForceUnroll] for (int axis = 0; axis < kMostMatrixBatchAxes; axis++) {
    int digit = int(p.batch[axis].take(rest));
    row += digit * p.factor.batch[axis];
    side += digit * p.sides.batch[axis];
  }
  T.Value solved[kLinalgBlock] = {};
  for (int i = 0; i < int(p.size); i++, row += p.factor.row, side += p.sides.row) {
    T.Value value = sides().load(side);
    for (int k = 0; k < i; k++) value -= factor().load(row + k * p.factor.column) * solved[k];
    if (p.unit_diagonal == 0) value = divide(value, factor().load(row + i * p.factor.column));
    solved[i] = value;
    sides().store(side, value);
  }
}
