// What the GEMM kernels share. Rows, depth and batch are each up to four strided axes, which makes
// a convolution a product of views: no patch matrix is ever written out.
#pragma once

#include "primitives/products/gemm_parameters.h"

PARAMETERS(GemmParameters);
TENSOR(0, In, a)
TENSOR(1, In, b)
#if !TEMPLATE
TENSOR(2, Out, c)
#endif

#include "template.slang"

#if TEMPLATE
uint traits() { return kept; }
#else
uint traits() { return p.traits; }
#endif
bool has_trait(uint trait, bool of_b = false) { return (traits() >> (of_b ? kTraitsOfB : 0) & trait) != 0; }

int offset_in(GemmSpace space, uint index, int4 strides) {
  if (space.sizes[0].value == 0) return int(index) * strides.x;
  int offset = 0;
  [ForceUnroll] for (int i = 0; i < kMostGemmAxes - 1; i++) {
    offset += int(space.sizes[i].take(index)) * strides[i];
  }
  return offset + int(index) * strides.w;
}

// The part of the product that one group computes.
struct Tile {
  uint row, column, depth_begin, depth_end;
  uint band;  // Counts the rows of tiles, through all the batches.
  int a, b, c;

  // Successive groups go along the rows of tiles, or `down` their columns.
  __init(uint group, uint height, uint width, bool down) {
    uint batch = launch.first_group + group;
    row = down ? p.row_tiles.take(batch) * height : 0;
    column = p.column_tiles.take(batch) * width;
    if (!down) row = p.row_tiles.take(batch) * height;
    uint split = p.splits.take(batch);
    depth_begin = p.depth_begin + split * p.split_depth;
    depth_end = min(depth_begin + p.split_depth, p.depth_end);
    band = batch * p.row_tiles.value + row / height;
    a = offset_in(p.batch_space, batch, p.a.batch);
    b = offset_in(p.batch_space, batch, p.b.batch);
    c = offset_in(p.batch_space, batch, p.c.batch) + int(split) * p.split_stride + p.c_origin;
  }

  // Past the edge the last row or column is read again, and its results are dropped.
  int a_row(uint i) { return a + offset_in(p.row_space, min(row + i, p.rows - 1), p.a.outer); }
  int b_column(uint j) { return b + int(min(column + j, p.columns - 1)) * p.b.outer.x; }
  int c_row(uint i) { return c + offset_in(p.row_space, row + i, p.c.outer); }
};
