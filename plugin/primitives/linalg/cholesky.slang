// Factors one block on the diagonal, in place. A matrix has a team of threads, one for each row, so
// that small matrices share a group. Variants: T.

#include "primitives/linalg/linalg_parameters.h"
#include "shared_values.slang"

PARAMETERS(CholeskyParameters);
TENSOR(0, T, matrices)
TENSOR(1, Int32, failures)  // Whether a pivot of this block, or of one before, was not positive.

// Each thread's row. The padding spreads them over the memory banks.
static const uint pitch = kLinalgBlock + 1;
SHARED_VALUES(T, rows, kLinalgGroupSize * pitch)

[shader("compute")]
[numthreads(kLinalgGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint which = thread_index(group, local, kLinalgGroupSize) >> p.team_log2;
  uint i = local & ((1u << p.team_log2) - 1), own = local * pitch;
  bool has_row = which < p.matrices && i < p.width, failed = false;
  int start = int((which * p.size + p.first + i) * p.size + p.first);
  if (has_row) {
    for (uint k = 0; k <= i; k++) set_rows(own + k, matrices().load(start + int(k)));
  }
  for (uint j = 0; j < p.width; j++) {
    GroupMemoryBarrierWithGroupSync();
    if (has_row && i >= j) {
      // Every thread works out the pivot, which saves a barrier.
      uint above = (local - i + j) * pitch;
      T.Value squares = 0, products = 0;
      for (uint k = 0; k < j; k++) {
        squares += rows(above + k) * rows(above + k);
        products += rows(own + k) * rows(above + k);
      }
      T.Value pivot = rows(above + j) - squares, value = square_root(pivot);
      failed = failed || pivot <= 0;
      if (i > j) {
        value = divide(rows(own + j) - products, value);
        set_rows(own + j, value);
      }
      matrices().store(start + int(j), value);
    }
  }
  if (has_row && i + 1 == p.width && (failed || p.first == 0)) {
    failures().store(int(which), failed ? 1 : 0);
  }
}
