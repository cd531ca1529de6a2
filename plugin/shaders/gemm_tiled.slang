// GEMM for real GPUs. A group stages slabs of A and B in groupshared memory, fetching the next
// while it multiplies this one, and each thread keeps a block of C in registers.
// Variants: In, Out, height and width (of a group's tile), row_quads and column_quads (a thread's).

#include "gemm.slang"

static const uint step = 16, unrolled = 4;
static const uint across = width / (4 * column_quads), down = height / (4 * row_quads);
static const uint threads = across * down;
// In pairs. The padding spreads writes along the depth over the memory banks.
static const uint a_pitch = height / 2 + 2, b_pitch = width / 2 + 2;
static const uint a_slab = 0, b_slab = step * a_pitch;
static const int a_fetches = int(height * step / 4 / threads);
static const int b_fetches = int(width * step / 4 / threads);

// Two neighbouring rows of A, or columns of B. It is one long word for load_words' reason.
#ifdef TARGET_SPIRV
typealias Pair = uint64_t;
Pair pack(float2 values) { return spirv_asm { result:$$Pair = OpBitcast $values }; }
float2 unpack(Pair pair) { return spirv_asm { result:$$float2 = OpBitcast $pair }; }
#else
typealias Pair = float2;
Pair pack(float2 values) { return values; }
float2 unpack(Pair pair) { return pair; }
#endif

groupshared Pair slabs[step * (a_pitch + b_pitch)];

[ForceInline] float4 staged_quad(uint at) {
  return float4(unpack(slabs[at]), unpack(slabs[at + 1]));
}

// Four elements of a slab that one thread fetches: neighbours in whichever way memory runs.
struct Fetch {
  uint outer, depth;  // Of the first, within the slab.
  int4 offsets;       // Of each one's row or column.

  // An odd `turn` takes the quad beside that of the turn before.
  __init(uint local, uint turn, uint extent, bool along_depth) {
    uint block = local + turn / 2 * threads, side = turn % 2;
    outer = along_depth ? block / (step / 4) * 2 + side : block % (extent / 4) * 4;
    depth = along_depth ? block % (step / 4) * 4 : block / (extent / 4) * 2 + side;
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

  // Writes this fetch's values, and those of the one beside it, to a slab.
  [ForceInline] void stage(uint slab, uint pitch, Operand operand, float4 own, float4 beside) {
    uint at = slab + depth * pitch;
    if (operand.along_depth != 0) {
      at += outer / 2;
      [ForceUnroll] for (int i = 0; i < 4; i++) {
        slabs[at + i * pitch] = pack(float2(own[i], beside[i]));
      }
      return;
    }
    at += outer / 4 * 2;
    slabs[at] = pack(own.xy);
    slabs[at + 1] = pack(own.zw);
    slabs[at + pitch] = pack(beside.xy);
    slabs[at + pitch + 1] = pack(beside.zw);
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
  static_assert(a_fetches % 2 == 0 && b_fetches % 2 == 0, "a thread must stage whole pairs");
  Tile tile = Tile(group.x, height, width, false);
  Fetch a_fetch[a_fetches], b_fetch[b_fetches];
  float4 a_next[a_fetches], b_next[b_fetches];
  [ForceUnroll] for (int f = 0; f < a_fetches; f++) {
    a_fetch[f] = Fetch(local, f, height, p.a.along_depth != 0);
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      a_fetch[f].offsets[i] = tile.a_row(a_fetch[f].member(p.a, i, tile.row, p.rows));
    }
    a_next[f] = a_fetch[f].load(a(), p.a, tile.depth_begin, tile.depth_end);
  }
  [ForceUnroll] for (int f = 0; f < b_fetches; f++) {
    b_fetch[f] = Fetch(local, f, width, p.b.along_depth != 0);
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      b_fetch[f].offsets[i] = tile.b_column(b_fetch[f].member(p.b, i, tile.column, p.columns));
    }
    b_next[f] = b_fetch[f].load(b(), p.b, tile.depth_begin, tile.depth_end);
  }

  // A thread's quads lie a whole rank of threads apart, so that neighbours read neighbours.
  uint x = local % across, y = local / across;
  float4 sums[4 * row_quads][column_quads] = {};
  for (uint depth = tile.depth_begin; depth < tile.depth_end; depth += step) {
    [ForceUnroll] for (int f = 0; f < a_fetches; f++) {
      if (f % 2 == 0) a_fetch[f].stage(a_slab, a_pitch, p.a, a_next[f], a_next[f | 1]);
      a_next[f] = a_fetch[f].load(a(), p.a, depth + step, tile.depth_end);
    }
    [ForceUnroll] for (int f = 0; f < b_fetches; f++) {
      if (f % 2 == 0) b_fetch[f].stage(b_slab, b_pitch, p.b, b_next[f], b_next[f | 1]);
      b_next[f] = b_fetch[f].load(b(), p.b, depth + step, tile.depth_end);
    }
    GroupMemoryBarrierWithGroupSync();
    for (uint first = 0; first < step; first += unrolled) {
      [ForceUnroll] for (uint u = 0; u < unrolled; u++) {
        uint k = first + u;
        float4 columns[column_quads];
        [ForceUnroll] for (int j = 0; j < column_quads; j++) {
          columns[j] = staged_quad(b_slab + k * b_pitch + (j * across + x) * 2);
        }
        float4 rows;
        [ForceUnroll] for (int i = 0; i < 4 * row_quads; i++) {
          if (i % 4 == 0) rows = staged_quad(a_slab + k * a_pitch + (i / 4 * down + y) * 2);
          float4 row = rows[i % 4];
          [ForceUnroll] for (int j = 0; j < column_quads; j++) {
            sums[i][j] = mad(row, columns[j], sums[i][j]);
          }
        }
      }
    }
    GroupMemoryBarrierWithGroupSync();
  }

  [ForceUnroll] for (int i = 0; i < 4 * row_quads; i++) {
    uint row = (i / 4 * down + y) * 4 + i % 4;
    if (tile.row + row < p.rows) {
      int offset = tile.c_row(row);
      [ForceUnroll] for (int j = 0; j < column_quads; j++) {
        write_quad(offset, tile.column + (j * across + x) * 4, sums[i][j]);
      }
    }
  }
}
