// Many steps of a recurrent layer, products and all. Examples do not depend on each other, so a group
// takes four through the steps, and waits for no other. The weights come from the cache each time.
// Variants: T, and BACKWARD for the gradient. `lanes` is 1.

#include "lanes.slang"
#include "primitives/sequences/recurrent_parameters.h"

PARAMETERS(RecurrentParameters);
#if BACKWARD
TENSOR(9, T, product)  // From the step after these, and then for the one before.
TENSOR(10, T, weights)
#else
TENSOR(5, T, weights)
#endif

// Each has the group's four examples. The sums are [splits of the depth, columns].
groupshared float4 factors[kWidestRecurrence], sums[kWidestRecurrence];

uint example_of(uint row) { return (row - p.batch.divide(row) * p.batch.value) % 4; }

Lanes from_product(uint row, uint column) {
  float sum = 0;
  for (uint i = 0; i < p.splits; i++) sum += sums[i * p.product_columns + column][example_of(row)];
  return Lanes(sum);
}
void to_product(uint row, uint place, Lanes value) { factors[place][example_of(row)] = value[0]; }

#include "recurrent_cells.slang"

// A thread takes four columns, over its split of the depth.
void multiply(uint direction, uint local) {
  static const int unrolled = 8;
  uint split = local, column = 4 * p.product_quads.take(split);
  GroupMemoryBarrierWithGroupSync();
  if (split < p.splits) {
    float4 own[4] = {};
    uint end = min((split + 1) * p.split_depth, p.product_depth);
    [loop] for (uint first = split * p.split_depth; first < end; first += unrolled) {
      float4 rows[unrolled];
      [ForceUnroll] for (int i = 0; i < unrolled; i++) {
        uint k = direction * p.product_depth + min(first + i, end - 1);
        rows[i] = to_vector(weights().load4(int(k * p.product_columns + column)));
      }
      [ForceUnroll] for (int i = 0; i < unrolled; i++) {
        if (i < 4 || first + 4 < end) {  // The depth is a multiple of four.
          float4 factor = factors[first + i];
          [ForceUnroll] for (int j = 0; j < 4; j++) own[j] = mad(factor, float4(rows[i][j]), own[j]);
        }
      }
    }
    [ForceUnroll] for (int j = 0; j < 4; j++) sums[split * p.product_columns + column + j] = own[j];
  }
  GroupMemoryBarrierWithGroupSync();
}

// A thread has the same cells in every step, so it reads back only what it has written itself.
#define EACH_COLUMN [loop] for (uint column = local / 4; column < columns; column += kRecurrenceGroupSize / 4)

[shader("compute")]
[numthreads(kRecurrenceGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint direction = launch.first_group + group.x, first = 4 * p.batch_quads.take(direction);
  uint example = first + local % 4, row = direction * p.batch.value + example;
  uint columns = example < p.batch.value ? p.units : 0;
#if BACKWARD
  EACH_COLUMN {
    for (uint i = 0; i < p.splits; i++) {
      sums[i * p.units + column][local % 4] = i == 0 ? product().load(int(row * p.units + column)) : 0;
    }
  }
  [loop] for (uint turn = p.turns; turn-- > 0;) {
    EACH_COLUMN run_cell(turn, row, column);
    multiply(direction, local);
  }
  EACH_COLUMN product().store(int(row * p.units + column), from_product(row, column)[0]);
#else
  EACH_COLUMN to_product(row, column, LOAD(outputs, int(row * p.units + column)));
  [loop] for (uint turn = 0; turn < p.turns; turn++) {
    multiply(direction, local);
    EACH_COLUMN run_cell(turn, row, column);
  }
#endif
}
