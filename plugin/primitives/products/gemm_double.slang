// GEMM in float64. Cards are so much slower at its arithmetic than at fetching that a plain tile keeps
// up: groupshared slabs, and 4×4 sums a thread. Variants: In, Out (but in a template), height and width.

#include "gemm.slang"
#include "shared_values.slang"

static const int step = 8, own = 4;
static const int across = width / own, down = height / own, threads = across * down;

SHARED_VALUES(In, a_slab, step * height)
SHARED_VALUES(In, b_slab, step * width)

#define EACH_SUM \
  [ForceUnroll] for (int i = 0; i < own; i++)[ForceUnroll] for (int j = 0; j < own; j++)

// The row (or column) and the depth that a thread fetches. Neighbours run the way that memory does.
uint2 place_of(uint number, uint extent, bool is_b) {
  if (has_trait(kAlongDepth, is_b)) return uint2(number / step, number % step);
  return uint2(number % extent, number / extent);
}

#if TEMPLATE
void finish(uint index, double sum) { kept += index + uint(sum); }
#else
void finish(uint index, double sum) {
  if (p.accumulate != 0) sum += c().load(int(index));
  c().store(int(index), sum);
}
#endif

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  keep_alive();
  Tile tile = Tile(group.x, height, width, false);
  uint x = local % across, y = local / across;
  double sums[own][own] = {};
  [loop] for (uint first = tile.depth_begin; first < tile.depth_end; first += step) {
    for (uint number = local; number < step * height; number += threads) {
      uint2 at = place_of(number, height, false);
      double value = 0;
      if (first + at.y < tile.depth_end) {
        value = a().load(tile.a_row(at.x) + offset_in(p.depth_space, first + at.y, p.a.inner));
      }
      set_a_slab(at.y * height + at.x, value);
    }
    for (uint number = local; number < step * width; number += threads) {
      uint2 at = place_of(number, width, true);
      double value = 0;
      if (first + at.y < tile.depth_end) {
        value = b().load(tile.b_column(at.x) + offset_in(p.depth_space, first + at.y, p.b.inner));
      }
      set_b_slab(at.y * width + at.x, value);
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint k = 0; k < step; k++) {
      double rows[own], columns[own];
      [ForceUnroll] for (int i = 0; i < own; i++) {
        rows[i] = a_slab(k * height + i * down + y);
        columns[i] = b_slab(k * width + i * across + x);
      }
      EACH_SUM sums[i][j] += rows[i] * columns[j];
    }
    GroupMemoryBarrierWithGroupSync();
  }
  EACH_SUM {
    uint row = i * down + y, column = tile.column + j * across + x;
    if (tile.row + row < p.rows && column < p.columns) {
      finish(uint(tile.c_row(row) + int(column) * p.c.inner.x), sums[i][j]);
    }
  }
}
