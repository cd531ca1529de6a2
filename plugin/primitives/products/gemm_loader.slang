// Fetches one step of the depth of A and B, as the bits that memory holds. Converting them at once
// would make a thread wait for them, instead of multiplying meanwhile.
// The including file defines height, width, step, threads and depth_run.
#pragma once

#include "gemm.slang"

// Where the tile's rows, then its columns, start; and where each place of the step lies within a
// row, then a column. A convolution's take three divisions each, so the group shares the work.
groupshared int outer_offsets[height + width];
groupshared int depth_offsets[2 * step];

// Past the edge the first row or column is read again, and its results are dropped.
void locate_outers(Tile tile, uint local) {
  for (uint i = local; i < height; i += threads) {
    uint row = tile.row + i < p.rows ? tile.row + i : 0;
    outer_offsets[i] = tile.a + offset_in(p.row_space, row, p.a.outer);
  }
  for (uint i = local; i < width; i += threads) {
    uint column = tile.column + i < p.columns ? tile.column + i : 0;
    outer_offsets[height + i] = tile.b + int(column) * p.b.outer.x;
  }
}

void locate_step(uint depth, uint local) {
  static_assert(threads >= step && kGemmDepthUnit % step == 0, "a thread locates one place");
  if (local < step) {
    depth_offsets[local] = offset_in(p.depth_space, depth + local, p.a.inner);
    depth_offsets[step + local] = offset_in(p.depth_space, depth + local, p.b.inner);
  }
}

// Two quads side by side. Each runs the way that memory does: two rows by four places of the depth,
// or two places by four rows. For B, read columns for rows.
struct Block {
  uint outer, depth;  // Of its first element, within the slab.

  __init(uint number, uint extent, bool along_depth) {
    uint across = number / depth_run, deep = across / (extent / 4) * depth_run + number % depth_run;
    outer = along_depth ? number / (step / 4) * 2 : across % (extent / 4) * 4;
    depth = along_depth ? number % (step / 4) * 4 : deep * 2;
  }
};

// `left` is how much of the depth there is from this step on. What lies beyond reads as zero.
[ForceInline] uint4 fetch_quad(Tensor<In> tensor, GemmOperand operand, uint outer, uint depth,
                               uint table, int left) {
  uint4 bits = 0;
  if (operand.quads != 0) {
    if (int(depth) < left) {
      uint byte = tensor.at(outer_offsets[outer] + depth_offsets[table + depth]);
      if (In.size == 4) {
        bits = load_words(tensor.words, byte);
      } else {
        bits.xy = tensor.words.LoadAligned<uint2>(byte);
      }
    }
    return bits;
  }
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (int(depth) < left) {
      bits[i] = tensor.load_bits(outer_offsets[outer] + depth_offsets[table + depth]).x;
    }
    depth += operand.along_depth;
    outer += 1 - operand.along_depth;
  }
  if (In.size == 2) bits = uint4(bits.xz | bits.yw << 16, 0, 0);
  return bits;
}

// One thread's part of a slab of A, or of B.
struct Fetched<let extent : int, let is_b : bool> {
  static const int blocks = extent * step / 8, count = (blocks + threads - 1) / threads;
  uint4 quads[count][2];

  static GemmOperand operand() {
    if (is_b) return p.b;
    return p.a;
  }
  static bool has_block(uint local, int i) {
    return (i + 1) * threads <= blocks || local + i * threads < blocks;
  }
  static Block block(uint local, int i) {
    return Block(local + i * threads, extent, operand().along_depth != 0);
  }

  [ForceInline] [mutating] void fetch(Tensor<In> tensor, uint local, int left) {
    uint along_depth = operand().along_depth;
    [ForceUnroll] for (int i = 0; i < count; i++) {
      Block at = block(local, i);
      [ForceUnroll] for (int side = 0; side < 2; side++) {
        uint outer = (is_b ? height : 0) + at.outer + side * along_depth;
        uint depth = at.depth + side * (1 - along_depth);
        quads[i][side] = fetch_quad(tensor, operand(), outer, depth, is_b ? step : 0,
                                    has_block(local, i) ? left : 0);
      }
    }
  }
};
