// Swaps the last two axes through a groupshared tile, so that reads and writes both coalesce.
// Variants: T.

struct Parameters {
  Divisor column_tiles;
  Divisor row_tiles;
  uint rows;
  uint columns;
};
PARAMETERS(Parameters);
TENSOR(0, T, source)
TENSOR(1, T, target)

static const uint edge = 32;
groupshared uint tile[edge][edge + 1];

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint batch = launch.first_group + group.x;
  uint first_column = p.column_tiles.take(batch) * edge, first_row = p.row_tiles.take(batch) * edge;
  uint base = batch * p.rows * p.columns, x = local % edge;
  for (uint y = local / edge; y < edge; y += 256 / edge) {
    uint row = first_row + y, column = first_column + x;
    if (row < p.rows && column < p.columns) {
      tile[y][x] = source().load(int(base + row * p.columns + column)).x;
    }
  }
  GroupMemoryBarrierWithGroupSync();
  for (uint y = local / edge; y < edge; y += 256 / edge) {
    uint row = first_row + x, column = first_column + y;
    if (row < p.rows && column < p.columns) {
      target().store(int(base + column * p.rows + row), uint2(tile[x][y], 0));
    }
  }
}
