// Attention's products for real GPUs. Both operands of each go through groupshared memory, and a
// thread keeps 4 by 4 sums of the scores, and of each 64 columns of a result.

static const int side = 64, blocks = 1;

#include "attention_operands.slang"

static const int bands = width / side;
// The depth that is staged at a time, in quads, and the other rows that are, for a result.
static const int step_quads = 8, step_rows = 32 / bands;
// The odd pitches spread a column over the memory banks.
static const int slab_pitch = side + 1, weights_pitch = across + 1, weights_size = side * weights_pitch;
groupshared float4 slabs[weights_size + step_rows * width / 4];

typealias Sums = Array<float4, 4 * bands>;

#define EACH_BAND [ForceUnroll] for (int band = 0; band < bands; band++)

// Rows are kept in this order, so that neighbouring threads read neighbouring memory.
uint slot_of(uint row) { return row % 4 * across + row / 4; }

float4 join_row(Place place, float4 x, bool takes_largest) {
  GroupMemoryBarrierWithGroupSync();
  slabs[place.local] = x;
  GroupMemoryBarrierWithGroupSync();
  uint first = place.local / across * across;
  float4 joined = slabs[first];
  [loop] for (uint n = 1; n < across; n++) {
    joined = takes_largest ? max(joined, slabs[first + n]) : joined + slabs[first + n];
  }
  return joined;
}

void clear(out Sums sums, Place place, uint which) { EACH_BAND EACH_OWN sums[4 * band + i] = 0; }

[ForceInline] Scores dots(Place place, Rows own, Rows other) {
  static const int second_slab = step_quads * slab_pitch;
  Scores scores = {};
  for (uint first = 0; first < own.depth; first += 4 * step_quads) {
    uint quads = min((own.depth - first) / 4, step_quads), quad = place.local % step_quads;
    GroupMemoryBarrierWithGroupSync();
    [ForceUnroll] for (uint part = 0; part < side; part += threads / step_quads) {
      uint row = part + place.local / step_quads, column = first + 4 * min(quad, quads - 1);
      slabs[quad * slab_pitch + slot_of(row)] = own.quad(row, column);
      slabs[second_slab + quad * slab_pitch + slot_of(row)] = other.quad(row, column);
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint at = 0; at < quads * slab_pitch; at += slab_pitch) {
      float4 y[4];
      EACH_OTHER y[j] = slabs[second_slab + at + j * across + place.other() / 4];
      EACH_OWN {
        float4 x = slabs[at + i * across + place.own() / 4];
        EACH_OTHER {
          float sum = mad(x.y, y[j].y, mad(x.x, y[j].x, scores[i][j]));
          scores[i][j] = mad(x.w, y[j].w, mad(x.z, y[j].z, sum));
        }
      }
    }
  }
  return scores;
}

[ForceInline] void accumulate(inout Sums sums, Place place, float4 correction, Scores weights,
                              Rows other) {
  static const int row_quads = width / 4;
  EACH_BAND EACH_OWN sums[4 * band + i] *= correction[i];
  GroupMemoryBarrierWithGroupSync();
  EACH_OTHER {
    slabs[slot_of(place.other() + j) * weights_pitch + place.own() / 4] =
        float4(weights[0][j], weights[1][j], weights[2][j], weights[3][j]);
  }
  [loop] for (uint first = 0; first < side; first += step_rows) {
    if (first != 0) GroupMemoryBarrierWithGroupSync();
    [ForceUnroll] for (uint part = 0; part < step_rows * row_quads; part += threads) {
      uint n = part + place.local, column = min(place.column + n % row_quads * 4, other.depth - 4);
      slabs[weights_size + n] = other.quad(first + n / row_quads, column);
    }
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint row = 0; row < step_rows; row += 2) {
      [ForceUnroll] for (uint j = 0; j < 2; j++) {
        float4 x = slabs[slot_of(first + row + j) * weights_pitch + place.own() / 4];
        EACH_BAND {
          float4 y = slabs[weights_size + (row + j) * row_quads + band * across + place.other() / 4];
          EACH_OWN sums[4 * band + i] = mad(float4(x[i]), y, sums[4 * band + i]);
        }
      }
    }
  }
}

[ForceInline] void write(Sums sums, Place place, Target result) {
  EACH_BAND EACH_OWN result.put(place, i, band * side + place.other(), sums[4 * band + i]);
}

#include "attention_passes.slang"
