// GEMM for real GPUs. A group stages slabs of A and B in groupshared memory, fetching the next
// while it multiplies this one, and each thread keeps a block of C in registers.
// Variants: In, Out, height and width (of a group's tile), row_quads and column_quads (a thread's).

#include "gemm.slang"

static const uint step = 16, unrolled = 4;
static const uint across = width / (4 * column_quads), down = height / (4 * row_quads);
static const uint threads = across * down;
// The padding spreads writes along the depth over the memory banks.
static const uint a_pitch = height + 4, b_pitch = width + 4;
static const int a_fetches = int(height * step / 4 / threads);
static const int b_fetches = int(width * step / 4 / threads);

groupshared float a_slab[step * a_pitch];
groupshared float b_slab[step * b_pitch];

// Four elements of a slab that one thread fetches: neighbours in whichever way memory runs.
struct Fetch {
  uint outer, depth;  // Of the first, within the slab.
  int4 offsets;       // Of each one's row or column.

  __init(uint quad, uint extent, bool along_depth) {
    outer = along_depth ? quad / (step / 4) : quad % (extent / 4) * 4;
    depth = along_depth ? quad % (step / 4) * 4 : quad / (extent / 4);
    offsets = 0;
  }

  [ForceInline] float4 load(Tensor<In> tensor, Operand operand, uint slab_depth, uint depth_end) {
    uint k = slab_depth + depth;
    float4 values = 0;
    if (operand.quads != 0) {
      if (k < depth_end) {
        values = to_vector(tensor.load4(offsets.x + offset_in(p.depth_space, k, operand.inner)));
      }
      return values;
    }
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (k < depth_end) {
        values[i] = tensor.load(offsets[i] + offset_in(p.depth_space, k, operand.inner));
      }
      k += operand.along_depth;
    }
    return values;
  }

  // The row or column of element i. A quad that lies past the edge moves back to the last one.
  uint member(Operand operand, uint i, uint first, uint count) {
    if (operand.along_depth != 0) return outer;
    return operand.quads != 0 ? min(first + outer, count - 4) - first : outer + i;
  }
};

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Tile tile = Tile(group.x, height, width, false);
  Fetch a_fetch[a_fetches], b_fetch[b_fetches];
  float4 a_next[a_fetches], b_next[b_fetches];
  [ForceUnroll] for (int f = 0; f < a_fetches; f++) {
    a_fetch[f] = Fetch(local + f * threads, height, p.a.along_depth != 0);
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      a_fetch[f].offsets[i] = tile.a_row(a_fetch[f].member(p.a, i, tile.row, p.rows));
    }
    a_next[f] = a_fetch[f].load(a(), p.a, tile.depth_begin, tile.depth_end);
  }
  [ForceUnroll] for (int f = 0; f < b_fetches; f++) {
    b_fetch[f] = Fetch(local + f * threads, width, p.b.along_depth != 0);
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      b_fetch[f].offsets[i] = tile.b_column(b_fetch[f].member(p.b, i, tile.column, p.columns));
    }
    b_next[f] = b_fetch[f].load(b(), p.b, tile.depth_begin, tile.depth_end);
  }

  // A thread's quads lie a whole rank of threads apart, so that neighbours read neighbours.
  uint x = local % across * 4, y = local / across * 4;
  uint a_spacing = p.a.along_depth != 0 ? a_pitch : 1;
  uint b_spacing = p.b.along_depth != 0 ? b_pitch : 1;
  float4 sums[4 * row_quads][column_quads] = {};
  for (uint depth = tile.depth_begin; depth < tile.depth_end; depth += step) {
    [ForceUnroll] for (int f = 0; f < a_fetches; f++) {
      uint first = a_fetch[f].depth * a_pitch + a_fetch[f].outer;
      [ForceUnroll] for (int i = 0; i < 4; i++) a_slab[first + i * a_spacing] = a_next[f][i];
      a_next[f] = a_fetch[f].load(a(), p.a, depth + step, tile.depth_end);
    }
    [ForceUnroll] for (int f = 0; f < b_fetches; f++) {
      uint first = b_fetch[f].depth * b_pitch + b_fetch[f].outer;
      [ForceUnroll] for (int i = 0; i < 4; i++) b_slab[first + i * b_spacing] = b_next[f][i];
      b_next[f] = b_fetch[f].load(b(), p.b, depth + step, tile.depth_end);
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint first = 0; first < step; first += unrolled) {
      [ForceUnroll] for (uint u = 0; u < unrolled; u++) {
        uint k = first + u;
        float4 columns[column_quads];
        [ForceUnroll] for (int j = 0; j < column_quads; j++) {
          uint at = k * b_pitch + j * across * 4 + x;
          columns[j] = float4(b_slab[at], b_slab[at + 1], b_slab[at + 2], b_slab[at + 3]);
        }
        [ForceUnroll] for (int i = 0; i < 4 * row_quads; i++) {
          float4 row = a_slab[k * a_pitch + i / 4 * down * 4 + y + i % 4];
          [ForceUnroll] for (int j = 0; j < column_quads; j++) {
            sums[i][j] = mad(row, columns[j], sums[i][j]);
          }
        }
      }
    }
    GroupMemoryBarrierWithGroupSync();
  }

  [ForceUnroll] for (int i = 0; i < 4 * row_quads; i++) {
    uint row = i / 4 * down * 4 + y + i % 4;
    if (tile.row + row < p.rows) {
      int offset = tile.c_row(row);
      [ForceUnroll] for (int j = 0; j < column_quads; j++) {
        write_quad(offset, tile.column + j * across * 4 + x, sums[i][j]);
      }
    }
  }
}
