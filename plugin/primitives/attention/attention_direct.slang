// Attention's products for software adapters, where a group is one SIMD register. A thread has whole
// rows of the square, so threads exchange nothing, and a load from an other row is one scalar load.

static const int side = 32, blocks = 8;
#define ROW_LOOP [ForceUnroll]

#include "attention_operands.slang"

// Each thread's own sums. They are here because a loop of any length can index this memory cheaply.
// lavapipe pays for each component of an access, so SPIR-V gets two long ones. The other is unused.
static const int stored_quads = (BY_KEYS != 0 ? 2 : 1) * width * threads;
groupshared uint64_t2 stored_pairs[stored_quads];
groupshared float4 stored_sums[stored_quads];

typealias Sums = uint;  // Where a thread's begin.

[ForceInline] float4 load_sums(uint at) {
  __target_switch {
  case spirv:
    uint64_t2 pair = stored_pairs[at];
    return spirv_asm { result:$$float4 = OpBitcast $pair };
  default:
    return stored_sums[at];
  }
}

[ForceInline] void store_sums(uint at, float4 x) {
  __target_switch {
  case spirv:
    stored_pairs[at] = spirv_asm { result:$$uint64_t2 = OpBitcast $x };
  default:
    stored_sums[at] = x;
  }
}

uint columns_in_slice(Place place, uint depth) { return min(depth - min(place.column, depth), width); }

float4 join_row(Place place, float4 x, bool takes_largest) { return x; }

void clear(out Sums sums, Place place, uint which) {
  sums = (which * threads + place.local) * width;
  uint columns = columns_in_slice(place, max(p.depth, p.value_depth));
  for (uint n = 0; n < columns; n++) store_sums(sums + n, 0);
}

[ForceInline] Scores dots(Place place, Rows own, Rows other) {
  Scores scores = {};
  for (uint column = 0; column < own.depth; column += 4) {
    float4 x[4];
    EACH_OWN x[i] = own.quad(place.own() + i, column);
    EACH_BLOCK EACH_OTHER {
      float4 y = other.quad(4 * b + j, column);
      EACH_OWN {
        float sum = mad(x[i].y, y.y, mad(x[i].x, y.x, scores[4 * b + i][j]));
        scores[4 * b + i][j] = mad(x[i].w, y.w, mad(x[i].z, y.z, sum));
      }
    }
  }
  return scores;
}

[ForceInline] void accumulate(Sums sums, Place place, float4 correction, Scores weights, Rows other) {
  uint columns = columns_in_slice(place, other.depth);
  for (uint column = 0; column < columns; column += 4) {
    float4 x[4];
    EACH_OWN x[i] = load_sums(sums + column + i) * correction[i];
    EACH_BLOCK EACH_OTHER {
      float4 y = other.quad(4 * b + j, place.column + column);
      EACH_OWN x[i] = mad(float4(weights[4 * b + i][j]), y, x[i]);
    }
    EACH_OWN store_sums(sums + column + i, x[i]);
  }
}

[ForceInline] void write(Sums sums, Place place, Target result) {
  uint columns = columns_in_slice(place, result.depth);
  for (uint column = 0; column < columns; column += 4) {
    EACH_OWN result.put(place, i, column, load_sums(sums + column + i));
  }
}

#include "attention_passes.slang"
