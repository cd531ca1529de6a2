// Attention's tensors, and a thread's place among the scores.
//
// A group owns `side` rows, which are queries or, for the gradients of the keys and values, keys.
// It goes through the other rows `side` at a time. Of that square of scores a thread holds `blocks`
// blocks of 4 by 4, and `across` threads share the same own rows. ROW_LOOP marks a loop that
// is unrolled only where registers are not scarce. With BY_SUBGROUP, neighbouring threads share one.
#pragma once

#include "attention_batch.slang"

PARAMETERS(AttentionParameters);
// The element types are those of the layouts.
TENSOR(0, Float32, query)
TENSOR(1, Float32, key)
TENSOR(2, Float32, value)
TENSOR(3, Float32, bias)
TENSOR(4, Float32, factor)
TENSOR(5, Uint32, mask)
TENSOR(6, Bits64, noise_key)
TENSOR(7, Bits64, noise_counter)
TENSOR(8, Uint32, finite)
TENSOR(9, Float32, statistics)
TENSOR(10, Float32, target)
#if !FORWARD
TENSOR(11, Float32, d_output)
TENSOR(12, Float32, summary)
TENSOR(13, Float32, other)
#endif

static const int across = side / (4 * blocks), threads = across * side / 4;

// Element 4b + i is own row i, with the four other rows of block b.
typealias Scores = Array<float4, 4 * blocks>;

#define EACH_BLOCK [ForceUnroll] for (int b = 0; b < blocks; b++)
#define EACH_OWN [ForceUnroll] for (int i = 0; i < 4; i++)
#define EACH_OTHER [ForceUnroll] for (int j = 0; j < 4; j++)

struct Place {
  int4 batch;
  uint local;
  uint column;     // The first of the group's slice of the results.
  uint own_start;  // The group's first own row.

  __init(uint group, uint thread) {
    uint rest = launch.first_group + group;
#if defined(BY_SUBGROUP) && defined(TARGET_SPIRV)
    local = (spirv_asm {
      OpCapability GroupNonUniform;
      result:$$uint = OpLoad builtin(SubgroupId:uint)
    }) * WaveGetLaneCount() + WaveGetLaneIndex();
#else
    local = thread;
#endif
    column = p.slices.take(rest) * width;
    own_start = p.own_tiles.take(rest) * side;
    batch = batch_position(p.batch, rest);
  }

  // Adds a zero that a compiler cannot see, so that it does not keep in registers, through the whole
  // of a loop, every address that it can work out from the thread's index.
  [mutating] void refresh(uint row) {
    if (SPARING != 0) local += row >> 31;
  }

  // The thread's first rows, within the square.
  uint own() { return local / across * 4; }
  uint other() { return local % across * 4 * blocks; }
  int offset(AttentionLayout layout, uint row) {
    return batch_offset(layout, batch) + int(row) * layout.row;
  }
};

float widened(uint bits, uint element) {
  if (element == kAsFloat32) return asfloat(bits);
  return element == kAsFloat16 ? from_half_bits(bits & 0xffff) : asfloat(bits << 16);
}

uint narrowed(float x, uint element) {
  if (element == kAsFloat32) return asuint(x);
  return element == kAsFloat16 ? to_half_bits(x) : to_bfloat_bits(x);
}

float load_float(Tensor<Float32> tensor, uint element, int index) {
  uint byte = tensor.base + uint(index) * (element == kAsFloat32 ? 4 : 2);
  return widened(tensor.words.Load(byte & ~3u) >> (byte & 3) * 8, element);
}

// Some rows of a matrix, read in aligned quads. Past the edge the last row is read again.
struct Rows {
  Tensor<Float32> tensor;
  int origin, pitch;
  uint start, last, depth;

  [ForceInline] __init(Tensor<Float32> data, AttentionLayout layout, Place place, uint first,
                       uint count, uint columns) {
    tensor = data;
    origin = place.offset(layout, 0);
    pitch = layout.row;
    start = first;
    last = count - 1;
    depth = columns;
  }

  int index(uint row, uint column) { return origin + int(min(start + row, last)) * pitch + int(column); }
  // Of a 16-bit type.
  uint2 bits(uint row, uint column) {
    return tensor.words.LoadAligned<uint2>(tensor.base + uint(index(row, column)) * 2);
  }
  float4 quad(uint row, uint column) {
    if (INPUT == kAsFloat32) return asfloat(load_words(tensor.words, tensor.at(index(row, column))));
    uint2 pair = bits(row, column);
    if (INPUT == kAsBfloat16) return asfloat(pair.xxyy << uint4(16, 0, 16, 0) & 0xffff0000);
    return float4(from_half_bits(pair.x & 0xffff), from_half_bits(pair.x >> 16),
                  from_half_bits(pair.y & 0xffff), from_half_bits(pair.y >> 16));
  }
};

// Where a thread's own rows of a result go. A dispatch after the first adds to what is there,
// which is then float32.
struct Target {
  Tensor<Float32> tensor;
  AttentionLayout layout;
  uint count, depth;
  float4 old_scales, scales;  // For each own row.

  void put(Place place, int i, uint slice_column, float4 sums) {
    uint row = place.own_start + place.own() + i, column = place.column + slice_column;
    if (row >= count || column >= depth) return;
    int index = place.offset(layout, row) + int(column);
    float4 x = sums;
    if (p.begin != 0) x += to_vector(tensor.load4(index)) * old_scales[i];
    x *= scales[i];
    if (layout.element == kAsFloat32) return tensor.store4(index, to_array(x));
    uint4 bits;
    EACH_OTHER bits[j] = narrowed(x[j], layout.element);
    tensor.words.StoreAligned<uint2>(tensor.base + uint(index) * 2, bits.xz | bits.yw << 16);
  }
};
