// What the GEMM kernels share. Rows, depth and batch are each up to four strided axes, which makes
// a convolution a product of views: no patch matrix is ever written out.
#pragma once

struct Space {
  Divisor sizes[3];  // Of all but the outermost axis, innermost first.
};

struct Operand {
  int4 outer;  // Strides of the rows of A or C; x is that of the columns of B.
  int4 inner;  // Strides of the depth of A or B; x is that of the columns of C.
  int4 batch;
  uint along_depth;  // Whether memory runs along the depth.
  uint quads;        // Whether it can be read or written four at a time that way.
  uint2 padding;
};

struct Parameters {
  Space row_space, depth_space, batch_space;
  Operand a, b, c;
  Divisor column_tiles, row_tiles, slices;
  uint rows, columns, depth_begin, depth_end;
  uint slice_depth;  // Each slice of the depth has groups, and a copy of C, of its own.
  int slice_stride;
  uint accumulate;
  uint biased;
  float floor, ceiling;  // The activation.
};
PARAMETERS(Parameters);
TENSOR(0, In, a)
TENSOR(1, In, b)
TENSOR(2, Out, c)
TENSOR(3, Out, bias)

int offset_in(Space space, uint index, int4 strides) {
  if (space.sizes[0].value == 0) return int(index) * strides.x;
  int offset = 0;
  [ForceUnroll] for (int i = 0; i < 3; i++) offset += int(space.sizes[i].take(index)) * strides[i];
  return offset + int(index) * strides.w;
}

// The part of the product that one group computes.
struct Tile {
  uint row, column, depth_begin, depth_end;
  int a, b, c;

  // Successive groups go along the rows of tiles, or `down` their columns.
  __init(uint group, uint height, uint width, bool down) {
    uint batch = launch.first_group + group;
    row = down ? p.row_tiles.take(batch) * height : 0;
    column = p.column_tiles.take(batch) * width;
    if (!down) row = p.row_tiles.take(batch) * height;
    uint slice = p.slices.take(batch);
    depth_begin = p.depth_begin + slice * p.slice_depth;
    depth_end = min(depth_begin + p.slice_depth, p.depth_end);
    a = offset_in(p.batch_space, batch, p.a.batch);
    b = offset_in(p.batch_space, batch, p.b.batch);
    c = offset_in(p.batch_space, batch, p.c.batch) + int(slice) * p.slice_stride;
  }

  // Past the edge the last row or column is read again, and its results are dropped.
  int a_row(uint i) { return a + offset_in(p.row_space, min(row + i, p.rows - 1), p.a.outer); }
  int b_column(uint j) { return b + int(min(column + j, p.columns - 1)) * p.b.outer.x; }
  int c_row(uint i) { return c + offset_in(p.row_space, row + i, p.c.outer); }
};

float activate(float value) {
  return p.biased != 0 ? minimum(maximum(value, p.floor), p.ceiling) : value;
}

// Writes up to four neighbouring columns of a row.
void write_quad(int row_offset, uint column, float4 sums) {
  if (column >= p.columns) return;
  if (p.c.quads != 0) {
    int index = row_offset + int(column);
    if (p.accumulate != 0) sums += to_vector(c().load4(index));
    if (p.biased != 0) sums += to_vector(bias().load4(int(column)));
    float values[4] = {activate(sums.x), activate(sums.y), activate(sums.z), activate(sums.w)};
    c().store4(index, values);
    return;
  }
  [loop] for (uint end = min(column + 4, p.columns); column < end; column++, sums = sums.yzwx) {
    int index = row_offset + int(column) * p.c.inner.x;
    float sum = sums.x;
    if (p.accumulate != 0) sum += c().load(index);
    if (p.biased != 0) sum += bias().load(int(column));
    c().store(index, activate(sum));
  }
}
