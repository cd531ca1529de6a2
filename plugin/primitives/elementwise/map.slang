// An elementwise formula over broadcast views. The generator defines V, the tensors, and these:
// OPERANDS (their number), LOAD_ALL, APPLY (the formula, for `lane`) and STORE_ALL. For a formula
// that is exact in float16 it also defines APPLY_TO_HALVES, which does all three.

import convert;

#include "walk.slang"

PARAMETERS(MapParameters);

float scalar(uint i) { return asfloat(p.constants[i / 4][i % 4]); }
int integer(uint i) { return asint(p.constants[i / 4][i % 4]); }
uint2 constant() { return p.constants[0].xy; }

// Unsigned, since the sign of a remainder and the overflow of a quotient are left to the driver.
int64_t truncated_divide(int64_t x, int64_t y) {
  if (y == 0) fault();
  int64_t quotient = int64_t(uint64_t(abs(x)) / uint64_t(y == 0 ? 1 : abs(y)));
  return (x < 0) != (y < 0) ? -quotient : quotient;
}
int64_t truncated_modulo(int64_t x, int64_t y) { return x - truncated_divide(x, y) * y; }
int64_t floor_divide(int64_t x, int64_t y) {
  int64_t quotient = truncated_divide(x, y);
  return quotient * y != x && (x < 0) != (y < 0) ? quotient - 1 : quotient;
}
int64_t floor_modulo(int64_t x, int64_t y) { return x - floor_divide(x, y) * y; }

#ifdef FLOAT64
static const int lanes = 1;  // The host asks for no quads: the formulas are too long to repeat.
#else
static const int lanes = 4;
#endif

#define EACH_OPERAND [ForceUnroll] for (int i = 0; i < OPERANDS; i++)
#define HAS_NEIGHBOURS(operand) (lanes == 4 && own.quad && p.walk.strides[0][operand / 4][operand % 4] != 0)
#define LOAD(operand, name) \
  let name##_lanes = load_lanes(name##_tensor(), offsets[operand], HAS_NEIGHBOURS(operand));
#define STORE(operand, name) \
  store_lanes(name##_tensor(), offsets[operand], lanes == 4 && own.quad, name##_lanes);

#if SIXTEEN_BIT && defined(APPLY_TO_HALVES)
// A card does two such operations in one instruction.
[ForceInline] half4 load_halves(Tensor<Float16> tensor, int index, bool neighbours) {
  if (neighbours) return tensor.words.LoadAligned<half4>(tensor.at(index));
  return half4(tensor.words.Load<half>(tensor.at(index)));
}
[ForceInline] void store_halves(Tensor<Float16> tensor, int index, bool quad, half4 values) {
  if (quad) {
    tensor.words.StoreAligned<half4>(tensor.at(index), values);
  } else {
    tensor.words.Store<half>(tensor.at(index), values.x);
  }
}
#define LOAD_HALVES(operand, name) \
  half4 name = load_halves(name##_tensor(), offsets[operand], HAS_NEIGHBOURS(operand));
#define STORE_HALVES(operand, values) \
  store_halves(result_tensor(), offsets[operand], own.quad, values);
#endif

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256);
  if (thread >= p.walk.spread.threads) return;
  Items own = Items(p.walk.spread, thread);
  int offsets[OPERANDS] = {};
  uint rest = own.position;
  for (uint axis = 0; axis < p.walk.spread.rank; axis++) {
    int digit = int(axis + 1 < p.walk.spread.rank ? p.walk.sizes[axis].take(rest) : rest);
    EACH_OPERAND offsets[i] += digit * p.walk.strides[axis][i / 4][i % 4];
  }
  [loop] do {
#ifdef LOAD_HALVES
    APPLY_TO_HALVES
#else
    LOAD_ALL
    // A thread with one element has it in every lane, and stores the first.
    [ForceUnroll] for (int lane = 0; lane < lanes; lane++) {
      uint position = own.position + (own.quad ? lane : 0);
      APPLY
    }
    STORE_ALL
#endif
    EACH_OPERAND offsets[i] += p.walk.steps[i / 4][i % 4];
    own.position += p.walk.spread.period;
  } while (own.position < own.end);
}
