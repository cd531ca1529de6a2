// Attention's products for real GPUs. Both operands of each go through groupshared memory, and a
// thread keeps 4 by 4 sums of the scores, and of each 64 columns of a result.
// Variants: unrolled (steps of a product's inner loop); SPARING, where registers are so few that
// scores wait in groupshared memory while their gradients are worked out; and `paired`, where a
// staged word holds two float16 of the sum's neighbouring terms, as in gemm_tiled.slang.

static const int side = 64, blocks = 1;
#define ROW_LOOP [loop]
#if SUBGROUPS
#define BY_SUBGROUP
#endif

#include "attention_operands.slang"
#include "half_dot.slang"

static const int bands = width / side, pair = paired != 0 ? 2 : 1;
// The levels that are staged at a time for the scores, and for a result. A level is one word deep.
static const int levels = SPARING != 0 ? 16 : 32, result_levels = 32 / bands;
// In quads: a square of weights, and after it the staged operands.
static const int pitch = side / 4 + 1, square = side * pitch;
static const int own_slab = SPARING != 0 ? square : 0, other_slab = own_slab + levels * pitch;
groupshared uint4 slabs[square + 32 * pitch];

typealias Sums = Array<float4, 4 * bands>;

#define EACH_BAND [ForceUnroll] for (int band = 0; band < bands; band++)
#define EACH_STEP [ForceUnroll] for (int s = 0; s < unrolled; s++)

float4 slab_quad(uint at) { return asfloat(slabs[at]); }
void set_slab_quad(uint at, float4 x) { slabs[at] = asuint(x); }

#include "attention_join.slang"

void clear(out Sums sums, Place place, uint which) { EACH_BAND EACH_OWN sums[4 * band + i] = 0; }

// Four levels of a row, from this column on. Past its end they are zero.
[ForceInline] uint4 levels_of(Rows rows, uint row, uint column) {
  uint last = rows.depth - 4;
  if (paired == 0) return asuint(rows.quad(row, min(column, last)));
  uint2 second = rows.bits(row, min(column + 4, last));
  return uint4(rows.bits(row, min(column, last)), column < last ? second : uint2(0)) & (column <= last ? ~0u : 0);
}

[ForceInline] Scores dots(Place place, Rows own, Rows other) {
  static const int quads = levels / 4;
  Scores scores = {};
  for (uint first = 0; first < own.depth; first += levels * pair) {
    uint depth = min((own.depth - first + pair - 1) / pair, levels);
    // Threads side by side take a few quads of one row and then the next rows, which spreads their
    // writes over the banks.
    uint level = (place.local % 2 + place.local / 32 % (quads / 2) * 2) * 4;
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll] for (uint part = 0; part < side; part += threads / quads) {
      uint row = part + place.local / 2 % 16 + place.local / (16 * quads) * 16;
      uint4 x = levels_of(own, row, first + level * pair), y = levels_of(other, row, first + level * pair);
      EACH_OTHER {
        slabs[own_slab + (level + j) * pitch + row / 4][row % 4] = x[j];
        slabs[other_slab + (level + j) * pitch + row / 4][row % 4] = y[j];
      }
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint at = 0; at < depth; at += unrolled) {
      EACH_STEP {
        uint4 x = slabs[own_slab + (at + s) * pitch + place.own() / 4];
        uint4 y = slabs[other_slab + (at + s) * pitch + place.other() / 4];
        EACH_OWN scores[i] = add_products(x[i], y, scores[i]);
      }
    }
  }
  return scores;
}

// The threads of a row of the square take levels that follow one another.
uint square_slot(Place place, int j) { return (j * across + place.other() / 4) * pitch + place.own() / 4; }

[ForceInline] void put_in_square(Place place, Scores x) {
  [ForceUnroll] for (int j = 0; j < 4; j += pair) {
    uint4 words;
    EACH_OWN words[i] = paired != 0 ? packed_halves(x[i][j], x[i][(j + 1) % 4]) : asuint(x[i][j]);
    slabs[square_slot(place, j / pair)] = words;
  }
}

[ForceInline] void accumulate_square(inout Sums sums, Place place, Rows other) {
  static const int row_quads = width / 4;
  [loop] for (uint first = 0; first < side / pair; first += result_levels) {
    GroupMemoryBarrierWithGroupSync();
#if SPARING
    [loop]
#else
    [ForceUnroll]
#endif
    for (uint part = 0; part < result_levels * row_quads; part += threads) {
      uint n = part + place.local, column = min(place.column + n % row_quads * 4, other.depth - 4);
      uint level = first + n / row_quads, row = level % across * 4 + level / across * pair;
      slabs[square + n] = paired != 0 ? interleaved(other.bits(row, column), other.bits(row + 1, column))
                                      : asuint(other.quad(row, column));
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint level = 0; level < result_levels; level += unrolled) {
      EACH_STEP {
        uint4 x = slabs[(first + level + s) * pitch + place.own() / 4];
        EACH_BAND {
          uint4 y = slabs[square + (level + s) * row_quads + band * across + place.other() / 4];
          EACH_OWN sums[4 * band + i] = add_products(x[i], y, sums[4 * band + i]);
        }
      }
    }
  }
}

[ForceInline] void accumulate(inout Sums sums, Place place, float4 correction, Scores weights,
                              Rows other) {
  EACH_BAND EACH_OWN sums[4 * band + i] *= correction[i];
  GroupMemoryBarrierWithGroupSync();
  put_in_square(place, weights);
  accumulate_square(sums, place, other);
}

[ForceInline] void write(Sums sums, Place place, Target result) {
  EACH_BAND EACH_OWN result.put(place, i, band * side + place.other(), sums[4 * band + i]);
}

#include "attention_passes.slang"
