// The stage and the tile of a GEMM in float32 arithmetic. Each thread keeps a block of C in registers.
// Variants: In, Out (but in a template), height and width (of a group's tile), row_quads and column_quads (a thread's),
// and how many places of the depth are unrolled.

static const int step = 16, depth_run = 1;
static const int across = width / (4 * column_quads), down = height / (4 * row_quads);
static const int threads = across * down;
static const bool short_of_registers = false;

#include "gemm_loader.slang"
#include "gemm_writer.slang"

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

// Slabs are [depth, pairs]. The padding spreads writes along the depth over the memory banks.
static const uint a_pitch = height / 2 + 2, b_pitch = width / 2 + 2;
static const uint a_slab = 0, b_slab = step * a_pitch;
groupshared Pair slabs[step * (a_pitch + b_pitch)];

[ForceInline] float4 decode_quad(uint4 bits) {
  if (In.size == 2) bits = (bits.xxyy >> uint4(0, 16, 0, 16)) & 0xffff;
  return float4(In.decode(bits.x), In.decode(bits.y), In.decode(bits.z), In.decode(bits.w));
}

[ForceInline] void stage_block(bool is_b, Block block, bool along_depth, uint4 first, uint4 second) {
  float4 own = decode_quad(first), beside = decode_quad(second);
  uint pitch = is_b ? b_pitch : a_pitch, at = (is_b ? b_slab : a_slab) + block.depth * pitch;
  if (along_depth) {
    at += block.outer / 2;
    [ForceUnroll] for (int i = 0; i < 4; i++) slabs[at + i * pitch] = pack(float2(own[i], beside[i]));
    return;
  }
  at += block.outer / 4 * 2;
  slabs[at] = pack(own.xy);
  slabs[at + 1] = pack(own.zw);
  slabs[at + pitch] = pack(beside.xy);
  slabs[at + pitch + 1] = pack(beside.zw);
}

[ForceInline] float4 staged_quad(uint at) {
  return float4(unpack(slabs[at]), unpack(slabs[at + 1]));
}

// A thread's quads lie a whole rank of threads apart, so that neighbours read neighbours.
typealias Sums = Array<Array<float4, column_quads>, 4 * row_quads>;

[ForceInline] void clear(out Sums sums) { sums = {}; }

[ForceInline] void add_slabs(inout Sums sums, uint local) {
  uint x = local % across, y = local / across;
  [loop] for (uint first = 0; first < step; first += unrolled) {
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
}

void share_quad(uint at, float4 quad) {
  slabs[2 * at] = pack(quad.xy);
  slabs[2 * at + 1] = pack(quad.zw);
}
float4 shared_quad(uint at) { return staged_quad(2 * at); }

#include "gemm_totals.slang"

// The rows move up one by one, as indexing them by a variable would put them in memory, and
// unrolling the loop would make it most of the shader.
[ForceInline] void write_sums(inout Sums sums, Tile tile, uint local) {
  uint x = local % across, y = local / across;
  Terms own[column_quads] = {};
  [loop] for (uint i = 0; i < 4 * row_quads; i++) {
    uint row = (i / 4 * down + y) * 4 + i % 4;
    if (tile.row + row < p.rows) {
      int offset = tile.c_row(row);
      [ForceUnroll] for (int j = 0; j < column_quads; j++) {
        own[j] += write_quad(offset, tile.column + (j * across + x) * 4, sums[0][j]);
      }
    }
    [ForceUnroll] for (int next = 1; next < 4 * row_quads; next++) sums[next - 1] = sums[next];
  }
  [ForceUnroll] for (int j = 0; j < column_quads; j++) {
    join_totals<down, across>(tile, own[j], y, x, tile.column + (j * across + x) * 4);
  }
}

#include "gemm_staged.slang"
