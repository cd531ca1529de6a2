// One step of a recurrent layer's cells, between products that are dispatches of their own.
// Variants: T, lanes and WIDE, and BACKWARD for the gradient.

#include "lanes.slang"
#include "primitives/sequences/recurrent_parameters.h"

PARAMETERS(RecurrentParameters);
#if BACKWARD
TENSOR(9, T, product)
#else
TENSOR(5, T, product)
#endif

Lanes from_product(uint row, uint column) {
  return LOAD(product, int(row * p.product_columns + column));
}
void to_product(uint row, uint place, Lanes factors) {}

#include "recurrent_cells.slang"

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint row = thread_index(group, local, 64), column = lanes * p.columns.take(row);
  if (row < p.rows) run_cell(0, row, column);
}
