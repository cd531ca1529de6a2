// A group sums a square tile over one split of the depth, from groupshared slabs in which a word is
// four steps of depth. Variants: `quads`, the fours of rows and of columns that a thread sums.

#include "primitives/products/int8_product_parameters.h"

PARAMETERS(Int8ProductParameters);
TENSOR(0, Uint8, left)
TENSOR(1, Uint8, right)
TENSOR(2, Int32, product)

static const uint threads = 256, side = 16;
static const uint tile_quads = side * quads, slab_words = threads / tile_quads;
groupshared uint4 left_slab[slab_words][tile_quads + 1];
groupshared uint4 right_slab[slab_words][tile_quads + 1];

int add_products(uint x, uint y, int sum) {
#ifdef INTEGER_DOT
  return dot4add_i8packed(x, y, sum);
#else
  [ForceUnroll] for (int i = 0; i < 32; i += 8) sum += Int8.decode(x >> i) * Int8.decode(y >> i);
  return sum;
#endif
}

uint4 transposed_bytes(uint4 words) {
  uint4 shifts = uint4(0, 8, 16, 24), result = 0;
  [ForceUnroll] for (int i = 0; i < 4; i++) result |= ((uint4(words[i]) >> shifts) & 0xff) << 8 * i;
  return result;
}

// The quad of lines and the word of a slab that a thread fetches, so that neighbours coalesce.
uint2 share_of(Int8Operand operand, uint local) {
  if (operand.depth_stride == 1) return uint2(local / slab_words, local % slab_words);
  return uint2(local % tile_quads, local / tile_quads);
}

// A word for each of four lines, with zeros beyond the matrix or from `end` on.
[ForceInline] uint4 fetch(Tensor<Uint8> tensor, Int8Operand operand, int origin, uint first_line,
                          uint depth, uint end) {
  if (first_line >= operand.lines || depth >= end) return 0;
  origin += int(first_line) * operand.line_stride + int(depth) * operand.depth_stride;
  uint4 words = 0;
  if (operand.word_axis == WordAxis.kDepth && depth + 4 <= end) {
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (first_line + i >= operand.lines) continue;
      words[i] = tensor.words.Load(tensor.at(origin + i * operand.line_stride));
    }
  } else if (operand.word_axis == WordAxis.kLines && first_line + 4 <= operand.lines) {
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (depth + i >= end) continue;
      words[i] = tensor.words.Load(tensor.at(origin + i * operand.depth_stride));
    }
    words = transposed_bytes(words);
  } else {
    for (int step = 0; step < 4 && depth + step < end; step++) {
      [ForceUnroll] for (int i = 0; i < 4; i++) {
        if (first_line + i >= operand.lines) continue;
        int index = origin + i * operand.line_stride + step * operand.depth_stride;
        words[i] |= tensor.load_bits(index).x << 8 * step;
      }
    }
  }
  return words;
}

// Sums of integers do not depend on their order, so splits can meet in atomics.
[ForceInline] void put(uint batch, uint row, uint column, int sums[4]) {
  if (row >= p.left.lines || column >= p.right.lines) return;
  int index = int((batch * p.left.lines + row) * p.right.lines + column);
  if (p.stores_quads != 0) {
    product().store4(index, sums);
    return;
  }
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (column + i >= p.right.lines) continue;
    if (p.splits.value == 1) {
      product().store(index + i, sums[i]);
    } else {
      product().words.InterlockedAdd(product().at(index + i), uint(sums[i]));
    }
  }
}

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint batch = launch.first_group + group.x;
  uint first_column = p.column_tiles.take(batch) * 4 * tile_quads;
  uint first_row = p.row_tiles.take(batch) * 4 * tile_quads;
  uint begin = p.splits.take(batch) * p.split_depth, end = min(begin + p.split_depth, p.depth);
  int left_origin = 0, right_origin = 0;
  uint rest = batch;
  [ForceUnroll] for (int axis = 0; axis < kMostInt8BatchAxes; axis++) {
    int digit = int(p.batch[axis].take(rest));
    left_origin += digit * p.left.batch_strides[axis];
    right_origin += digit * p.right.batch_strides[axis];
  }

  uint2 left_share = share_of(p.left, local), right_share = share_of(p.right, local);
  uint x = local % side, y = local / side;
  int sums[4 * quads][quads][4] = {};
  for (uint depth = begin; depth < end; depth += 4 * slab_words) {
    uint4 rows = fetch(left(), p.left, left_origin, first_row + 4 * left_share.x,
                       depth + 4 * left_share.y, end);
    uint4 columns = fetch(right(), p.right, right_origin, first_column + 4 * right_share.x,
                          depth + 4 * right_share.y, end);
    GroupMemoryBarrierWithGroupSync();
    left_slab[left_share.y][left_share.x] = rows;
    right_slab[right_share.y][right_share.x] = columns;
    GroupMemoryBarrierWithGroupSync();
    // Generating text multiplies one row at a time, and leaves most threads nothing to sum.
    uint words = first_row + 4 * y < p.left.lines ? slab_words : 0;
    for (uint word = 0; word < words; word++) {
      uint4 a[quads], b[quads];
      [ForceUnroll] for (int q = 0; q < quads; q++) {
        a[q] = left_slab[word][y + q * side];
        b[q] = right_slab[word][x + q * side];
      }
      [ForceUnroll] for (int i = 0; i < 4 * quads; i++) {
        [ForceUnroll] for (int j = 0; j < 4 * quads; j++) {
          sums[i][j / 4][j % 4] =
              add_products(a[i / 4][i % 4], b[j / 4][j % 4], sums[i][j / 4][j % 4]);
        }
      }
    }
  }
  [ForceUnroll] for (int i = 0; i < 4 * quads; i++) {
    [ForceUnroll] for (int q = 0; q < quads; q++) {
      put(batch, first_row + 4 * (y + i / 4 * side) + i % 4, first_column + 4 * (x + q * side),
          sums[i][q]);
    }
  }
}
