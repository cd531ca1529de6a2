// The stage and the tile of a GEMM without matrix units. Each thread keeps a block of C in registers.
// Variants: In, Out (but in a template), height and width (of a group's tile), row_quads and
// column_quads (a thread's), how many levels of a slab are unrolled, and `paired`: whether a word
// of a slab holds two float16 of neighbouring depth, and not one float32.

static const int levels = 16, step = paired != 0 ? 2 * levels : levels, depth_run = 1;
static const int across = width / (4 * column_quads), down = height / (4 * row_quads);
static const int threads = across * down;
static const bool short_of_registers = row_quads * column_quads > 4;
uint first_row_of(uint pair) { return 2 * pair; }

#include "gemm_loader.slang"
#include "gemm_writer.slang"
#include "half_dot.slang"

// Four neighbouring rows of A, or columns of B. It is two long words for load_words' reason.
#ifdef TARGET_SPIRV
typealias Quad = uint64_t2;
Quad pack(uint4 words) { return spirv_asm { result:$$Quad = OpBitcast $words }; }
uint4 unpack(Quad quad) { return spirv_asm { result:$$uint4 = OpBitcast $quad }; }
#else
typealias Quad = uint4;
Quad pack(uint4 words) { return words; }
uint4 unpack(Quad quad) { return quad; }
#endif

// Slabs are [levels, quads]. The levels that one quad of the depth fills are shifted against the
// next's, so that threads which write them side by side meet different memory banks.
static const uint filled = paired != 0 ? 2 : 4, shift = filled / 2, all_shifts = levels / filled * shift;
static const uint b_slab = levels * height / 4 + all_shifts;
groupshared Quad slabs[b_slab + levels * width / 4 + all_shifts];

uint level_at(bool is_b, uint level) {
  return (is_b ? b_slab + level * (width / 4) : level * (height / 4)) + level / filled * shift;
}

[ForceInline] void stage_pair(uint at, uint side, uint2 words) {
#ifdef TARGET_SPIRV
  slabs[at][side] = pack(words.xyxy).x;
#else
  slabs[at][2 * side] = words.x;
  slabs[at][2 * side + 1] = words.y;
#endif
}

[ForceInline] uint4 widened(uint4 bits) {
  if (In.size == 2) bits = (bits.xxyy >> uint4(0, 16, 0, 16)) & 0xffff;
  return asuint(float4(In.decode(bits.x), In.decode(bits.y), In.decode(bits.z), In.decode(bits.w)));
}

[ForceInline] void stage_block(bool is_b, Block block, bool along_depth, uint4 first, uint4 second) {
  uint at = level_at(is_b, block.depth / (step / levels)) + block.outer / 4;
  uint pitch = (is_b ? width : height) / 4;
  if (paired == 0) {
    first = widened(first);
    second = widened(second);
  }
  if (along_depth) {
    [ForceUnroll] for (int i = 0; i < filled; i++) {
      stage_pair(at + i * pitch, block.outer / 2 % 2, uint2(first[i], second[i]));
    }
  } else if (paired != 0) {
    slabs[at] = pack(interleaved(first.xy, second.xy));
  } else {
    slabs[at] = pack(first);
    slabs[at + pitch] = pack(second);
  }
}

// A thread's quads lie a whole rank of threads apart, so that neighbours read neighbours.
typealias Sums = Array<Array<float4, column_quads>, 4 * row_quads>;

[ForceInline] void clear(out Sums sums) { sums = {}; }

[ForceInline] void add_slabs(inout Sums sums, uint local) {
  uint x = local % across, y = local / across;
  [loop] for (uint first = 0; first < levels; first += unrolled) {
    [ForceUnroll] for (uint u = 0; u < unrolled; u++) {
      uint a_level = level_at(false, first) + y + u * (height / 4) + u / filled * shift;
      uint b_level = level_at(true, first) + x + u * (width / 4) + u / filled * shift;
      uint4 columns[column_quads], rows;
      [ForceUnroll] for (int j = 0; j < column_quads; j++) columns[j] = unpack(slabs[b_level + j * across]);
      [ForceUnroll] for (int i = 0; i < 4 * row_quads; i++) {
        if (i % 4 == 0) rows = unpack(slabs[a_level + i / 4 * down]);
        [ForceUnroll] for (int j = 0; j < column_quads; j++) {
          sums[i][j] = add_products(rows[i % 4], columns[j], sums[i][j]);
        }
      }
    }
  }
}

void share_quad(uint at, float4 quad) { slabs[at] = pack(asuint(quad)); }
float4 shared_quad(uint at) { return asfloat(unpack(slabs[at])); }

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
