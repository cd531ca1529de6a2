// GEMM for software adapters, where a group is one SIMD register and groupshared memory is just more
// memory. All threads share their rows, so a load from A is one scalar load. The sums outnumber the
// registers, so each is brought in for several steps of the depth at a time.
// Variants: In, Out (but in a template), height, width, and quads (of columns, for each thread).

#include "gemm_writer.slang"

static const uint threads = 8;
static const int step = 4;

#define EACH_QUAD \
  [ForceUnroll] for (int s = 0; s < step; s++)[ForceUnroll] for (int q = 0; q < quads; q++)

// Slang takes seconds to inline these at every place that they are unrolled to. The driver does not.
float load_a(int index) { return a().load(index); }
float4 gather_b(int4 at) {
  return float4(b().load(at.x), b().load(at.y), b().load(at.z), b().load(at.w));
}
float4 load_b_quad(int index) { return to_vector(b().load4(index)); }

// Some steps of the depth: where they lie in a row of A, and a thread's columns of B.
struct Slab {
  int a_offsets[step];
  float4 columns[step][quads];

  [ForceInline] __init(uint first, uint last, int4 b_columns[quads]) {
    int b_offsets[step];
    [ForceUnroll] for (int s = 0; s < step; s++) {
      uint k = min(first + s, last);
      a_offsets[s] = offset_in(p.depth_space, k, p.a.inner);
      b_offsets[s] = offset_in(p.depth_space, k, p.b.inner);
    }
    if (!has_trait(kReadsQuads, true)) {
      EACH_QUAD columns[s][q] = gather_b(b_columns[q] + b_offsets[s]);
    } else if (!has_trait(kAlongDepth, true)) {
      EACH_QUAD columns[s][q] = load_b_quad(b_columns[q].x + b_offsets[s]);
    } else {
      // Here s counts a quad's columns, and one load has all the steps.
      EACH_QUAD {
        float4 values = load_b_quad(b_columns[q][s] + b_offsets[0]);
        [ForceUnroll] for (int i = 0; i < step; i++) columns[i][q][s] = values[i];
      }
    }
  }

  [ForceInline] void add(inout float4 sums[quads], int a_row, int s) {
    float4 factor = load_a(a_row + a_offsets[s]);
    [ForceUnroll] for (int q = 0; q < quads; q++) sums[q] = mad(factor, columns[s][q], sums[q]);
  }
};

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  keep_alive();
  // Going down keeps the same columns of B in the cache, and A streams well without it. If all of B
  // fits there, going across writes C in order.
  bool down = p.columns > 65536 / (p.depth_end - p.depth_begin);
  Tile tile = Tile(group.x, height, width, down);
  int a_rows[height];
  [ForceUnroll] for (int i = 0; i < height; i++) a_rows[i] = tile.a_row(i);
  int4 b_columns[quads];
  [ForceUnroll] for (int q = 0; q < quads; q++) {
    [ForceUnroll] for (int j = 0; j < 4; j++) {
      b_columns[q][j] = tile.b_column((q * threads + local) * 4 + j);
    }
    // A quad that lies past the edge moves back to the last one.
    if (has_trait(kReadsQuads, true) && !has_trait(kAlongDepth, true)) b_columns[q].x -= (b_columns[q].x - tile.b) & 3;
  }

  uint last = tile.depth_end - 1, left_over = (tile.depth_end - tile.depth_begin) % step;
  float4 sums[height][quads] = {};
  for (uint k = tile.depth_begin; k < tile.depth_end - left_over; k += step) {
    Slab slab = Slab(k, last, b_columns);
    [ForceUnroll] for (int i = 0; i < height; i++) {
      [ForceUnroll] for (int s = 0; s < step; s++) slab.add(sums[i], a_rows[i], s);
    }
  }

  // The usual end is written out, since going through memory costs as much as 30 steps.
  if (has_trait(kOnlyStores) && lanes() == 4 && left_over == 0) {
    [ForceUnroll] for (int i = 0; i < height; i++) {
      int c_row = tile.c_row(i);
      [ForceUnroll] for (int q = 0; q < quads; q++) {
        uint column = tile.column + (q * threads + local) * 4;
        if (tile.row + i < p.rows && column < p.columns) finish(uint(c_row) + column, sums[i][q]);
      }
    }
    return;
  }

  // A copy, since an array that is indexed by a variable lives in memory.
  float4 results[height][quads] = sums;
  Terms own[quads] = {};
  Slab rest;
  if (left_over != 0) rest = Slab(tile.depth_end - left_over, last, b_columns);
  [loop] for (uint i = 0; i < min(height, p.rows - tile.row); i++) {
    float4 row[quads] = results[i];
    if (left_over != 0) {
      int a_row = tile.a_row(i);
      [ForceUnroll] for (int s = 0; s < step - 1; s++) {
        if (s < left_over) rest.add(row, a_row, s);
      }
    }
    int c_row = tile.c_row(i);
    [ForceUnroll] for (int q = 0; q < quads; q++) {
      own[q] += write_quad(c_row, tile.column + (q * threads + local) * 4, row[q]);
    }
  }
  [ForceUnroll] for (int which = 0; which < kMostColumnTotals; which++) {
    [ForceUnroll] for (int q = 0; q < quads; q++) {
      uint column = tile.column + (q * threads + local) * 4;
      if (which < totals()) leave_total_of_tile(tile, which, column, own[q][which]);
    }
  }
}
