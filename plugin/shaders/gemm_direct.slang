// GEMM for software adapters, where a group is one SIMD register and groupshared memory is just more
// memory. All threads share their rows, so a load from A is one scalar load.
// Variants: In, Out, height, and column_quads (a thread's).

#include "gemm.slang"

static const uint threads = 8;

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Tile tile = Tile(group.x, height, threads * 4 * column_quads);
  int a_rows[height];
  [ForceUnroll] for (int i = 0; i < height; i++) a_rows[i] = tile.a_row(i);
  int4 b_columns[column_quads];
  [ForceUnroll] for (int j = 0; j < column_quads; j++) {
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      b_columns[j][i] = tile.b_column((j * threads + local) * 4 + i);
    }
  }

  float4 sums[height][column_quads] = {};
  for (uint k = tile.depth_begin; k < tile.depth_end; k++) {
    int a_depth = offset_in(p.depth_space, k, p.a.inner);
    int b_depth = offset_in(p.depth_space, k, p.b.inner);
    float4 columns[column_quads];
    [ForceUnroll] for (int j = 0; j < column_quads; j++) {
      [ForceUnroll] for (int i = 0; i < 4; i++) columns[j][i] = b().load(b_columns[j][i] + b_depth);
    }
    [ForceUnroll] for (int i = 0; i < height; i++) {
      float4 row = a().load(a_rows[i] + a_depth);
      [ForceUnroll] for (int j = 0; j < column_quads; j++) {
        sums[i][j] = mad(row, columns[j], sums[i][j]);
      }
    }
  }

  float4 results[height][column_quads] = sums;
  [loop] for (uint i = 0; i < min(height, p.rows - tile.row); i++) {
    int offset = tile.c_row(i);
    [ForceUnroll] for (int j = 0; j < column_quads; j++) {
      write_quad(offset, tile.column + (j * threads + local) * 4, results[i][j]);
    }
  }
}
