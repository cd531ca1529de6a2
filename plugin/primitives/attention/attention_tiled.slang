// Attention's products for real GPUs. Both operands of each go through groupshared memory, and a
// thread keeps 4 by 4 sums of the scores, and of each 64 columns of a result.
// Variants: unrolled (steps of a product's inner loop), and SPARING, where registers are so few that
// scores wait in groupshared memory while their gradients are worked out.

static const int side = 64, blocks = 1;
#define ROW_LOOP [loop]

#include "attention_operands.slang"

static const int bands = width / side;
// The depth that is staged at a time for the scores, and the other rows that are for a result.
static const int step = SPARING != 0 ? 16 : 32, step_rows = 32 / bands;
// A square of weights, and after it the staged operands. The padding keeps quads aligned.
static const int pitch = side + 4, square = side * pitch;
static const int own_slab = SPARING != 0 ? square : 0, other_slab = own_slab + step * pitch;
groupshared float slabs[square + 32 * pitch];

typealias Sums = Array<float4, 4 * bands>;

#define EACH_BAND [ForceUnroll] for (int band = 0; band < bands; band++)
#define EACH_STEP [ForceUnroll] for (int s = 0; s < unrolled; s++)

float4 slab_quad(uint at) { return float4(slabs[at], slabs[at + 1], slabs[at + 2], slabs[at + 3]); }
void set_slab_quad(uint at, float4 x) { EACH_OTHER slabs[at + j] = x[j]; }

float4 join_row(Place place, float4 x, bool takes_largest) {
  GroupMemoryBarrierWithGroupSync();
  set_slab_quad(4 * place.local, x);
  GroupMemoryBarrierWithGroupSync();
  uint first = place.local / across * across;
  float4 joined = slab_quad(4 * first);
  [loop] for (uint n = 1; n < across; n++) {
    float4 next = slab_quad(4 * (first + n));
    joined = takes_largest ? max(joined, next) : joined + next;
  }
  return joined;
}

void clear(out Sums sums, Place place, uint which) { EACH_BAND EACH_OWN sums[4 * band + i] = 0; }

[ForceInline] Scores dots(Place place, Rows own, Rows other) {
  static const int quads = step / 4;
  Scores scores = {};
  for (uint first = 0; first < own.depth; first += step) {
    uint depth = min(own.depth - first, step), k = place.local % quads * 4;
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll] for (uint part = 0; part < side; part += threads / quads) {
      uint row = part + place.local / quads, column = first + min(k, depth - 4);
      float4 x = own.quad(row, column), y = other.quad(row, column);
      EACH_OTHER {
        slabs[own_slab + (k + j) * pitch + row] = x[j];
        slabs[other_slab + (k + j) * pitch + row] = y[j];
      }
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint at = 0; at < depth; at += unrolled) {
      EACH_STEP {
        float4 x = slab_quad(own_slab + (at + s) * pitch + place.own());
        float4 y = slab_quad(other_slab + (at + s) * pitch + place.other());
        EACH_OWN scores[i] = mad(float4(x[i]), y, scores[i]);
      }
    }
  }
  return scores;
}

uint square_slot(Place place, int j) { return (place.other() + j) * pitch + place.own(); }

[ForceInline] void put_in_square(Place place, Scores x) {
  EACH_OTHER set_slab_quad(square_slot(place, j), float4(x[0][j], x[1][j], x[2][j], x[3][j]));
}

[ForceInline] void accumulate_square(inout Sums sums, Place place, Rows other) {
  static const int row_quads = width / 4;
  [loop] for (uint first = 0; first < side; first += step_rows) {
    GroupMemoryBarrierWithGroupSync();
#if SPARING
    [loop]
#else
    [ForceUnroll]
#endif
    for (uint part = 0; part < step_rows * row_quads; part += threads) {
      uint n = part + place.local, column = min(place.column + n % row_quads * 4, other.depth - 4);
      set_slab_quad(square + 4 * n, other.quad(first + n / row_quads, column));
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint row = 0; row < step_rows; row += unrolled) {
      EACH_STEP {
        float4 x = slab_quad((first + row + s) * pitch + place.own());
        EACH_BAND {
          float4 y = slab_quad(square + (row + s) * width + band * side + place.other());
          EACH_OWN sums[4 * band + i] = mad(float4(x[i]), y, sums[4 * band + i]);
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
