// Copies through a groupshared tile, so that reads and writes both coalesce. Variants: T.

#include "primitives/movement/movement_parameters.h"

PARAMETERS(TransposeParameters);
TENSOR(0, T, source)
TENSOR(1, T, target)

static const uint threads = 256, edge = kTransposeEdge;
static const int words = T.size == 8 ? 2 : 1;
// The extra column spreads a column of the tile over the memory banks.
groupshared uint tile[words][edge][edge + 1];

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint rest = launch.first_group + group.x;
  uint first_column = p.column_tiles.take(rest) * edge, first_row = p.row_tiles.take(rest) * edge;
  int from = 0, to = 0;
  [ForceUnroll] for (int axis = 0; axis < kMostTransposeBatchAxes; axis++) {
    int digit = int(p.batch[axis].take(rest));
    from += digit * p.source_batch_strides[axis];
    to += digit * p.target_batch_strides[axis];
  }

  uint x = local % edge;
  for (uint y = local / edge; y < edge; y += threads / edge) {
    uint row = first_row + y, column = first_column + x;
    if (row < p.rows && column < p.columns) {
      uint2 bits = source().load(from + int(row) * p.source_row_stride + int(column));
      [ForceUnroll] for (int i = 0; i < words; i++) tile[i][y][x] = bits[i];
    }
  }
  GroupMemoryBarrierWithGroupSync();
  for (uint y = local / edge; y < edge; y += threads / edge) {
    uint row = first_row + x, column = first_column + y;
    if (row < p.rows && column < p.columns) {
      uint2 bits = 0;
      [ForceUnroll] for (int i = 0; i < words; i++) bits[i] = tile[i][x][y];
      target().store(to + int(column) * p.target_column_stride + int(row), bits);
    }
  }
}
