// Fetches one step of the depth of A and B, as the bits that memory holds. Converting them at once, or
// branching round a load, would make a thread wait for them, instead of multiplying meanwhile.
// The including file defines height, width, step, threads, depth_run and first_row_of().
#pragma once

#include "gemm.slang"

// The bytes at which the tile's rows, then its columns, start; and where each place of the step lies
// within a row, then a column. A convolution's take three divisions each, so the group shares the work.
groupshared uint outer_bytes[height + width];
groupshared uint depth_bytes[2 * step];

// Past the edge the first row or column is read again, and its results are dropped.
void locate_outers(Tile tile, uint local) {
  for (uint i = local; i < height; i += threads) {
    uint row = tile.row + i < p.rows ? tile.row + i : 0;
    outer_bytes[i] = a().at(tile.a + offset_in(p.row_space, row, p.a.outer));
  }
  for (uint i = local; i < width; i += threads) {
    uint column = tile.column + i < p.columns ? tile.column + i : 0;
    outer_bytes[height + i] = b().at(tile.b + int(column) * p.b.outer.x);
  }
}

// Past the end the first place is read again, and is staged as zero.
void locate_step(Tile tile, uint depth, uint local) {
  static_assert(threads >= step && kGemmDepthUnit % step == 0, "a thread locates one place");
  if (local < step) {
    uint place = depth + local < tile.depth_end ? depth + local : tile.depth_begin;
    depth_bytes[local] = uint(offset_in(p.depth_space, place, p.a.inner)) * In.size;
    depth_bytes[step + local] = uint(offset_in(p.depth_space, place, p.b.inner)) * In.size;
  }
}

// Two quads side by side. Each runs the way that memory does: two rows by four places of the depth,
// or two places by four rows. For B, read columns for rows.
struct Block {
  uint outer, depth;  // Of its first element, within the slab.

  __init(uint number, uint extent, bool along_depth) {
    uint across = number / depth_run, deep = across / (extent / 4) * depth_run + number % depth_run;
    outer = along_depth ? first_row_of(number / (step / 4)) : across % (extent / 4) * 4;
    depth = along_depth ? number % (step / 4) * 4 : deep * 2;
  }
};

// One thread's part of a slab of A, or of B.
struct Fetched<let extent : int, let is_b : bool> {
  static const int blocks = extent * step / 8, count = (blocks + threads - 1) / threads;
  uint4 quads[count][2];

  static bool along_depth() { return has_trait(kAlongDepth, is_b); }
  static bool has_block(uint local, int i) {
    return (i + 1) * threads <= blocks || local + i * threads < blocks;
  }
  static Block block(uint local, int i) {
    return Block((local + i * threads) % blocks, extent, along_depth());
  }

  [ForceInline] [mutating] void fetch(RWByteAddressBuffer words, uint local) {
    uint along = along_depth() ? 1 : 0;
    [ForceUnroll] for (int i = 0; i < count; i++) {
      Block at = block(local, i);
      [ForceUnroll] for (int side = 0; side < 2; side++) {
        uint outer = (is_b ? height : 0) + at.outer + side * along;
        uint depth = (is_b ? step : 0) + at.depth + side * (1 - along);
        if (!has_trait(kReadsQuads, is_b)) {
          [ForceUnroll] for (int j = 0; j < 4; j++) {
            uint byte = outer_bytes[outer + j * (1 - along)] + depth_bytes[depth + j * along];
            quads[i][side][j] = Tensor<In>(words, byte).load_bits(0).x;
          }
        } else if (In.size == 4) {
          quads[i][side] = load_words(words, outer_bytes[outer] + depth_bytes[depth]);
        } else {
          quads[i][side].xy = words.LoadAligned<uint2>(outer_bytes[outer] + depth_bytes[depth]);
        }
      }
    }
  }

  // Zeroes what lies `left` places or more into the step.
  [ForceInline] [mutating] void cut_off(uint local, uint left) {
    [ForceUnroll] for (int i = 0; i < count; i++) {
      [ForceUnroll] for (int side = 0; side < 2; side++) {
        uint4 own = !along_depth() ? side : has_trait(kReadsQuads, is_b) ? 0 : uint4(0, 1, 2, 3);
        quads[i][side] = select(block(local, i).depth + own < left, quads[i][side], 0);
      }
    }
  }

  // In two words, if its elements have 16 bits.
  uint4 quad(int i, int side) {
    uint4 bits = quads[i][side];
    return In.size == 4 || has_trait(kReadsQuads, is_b) ? bits : (bits.xz | bits.yw << 16).xyxy;
  }
};
