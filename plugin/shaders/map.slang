// An elementwise formula over broadcast views. The generator defines V, the tensors, and these:
// OPERANDS (their number), LOAD_ALL, APPLY (the formula, for `lane`) and STORE_ALL.

import convert;
import strided;

struct Parameters {
  uint4 constants[2];
  Walk walk;
};
PARAMETERS(Parameters);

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

#define EACH_OPERAND [ForceUnroll] for (int i = 0; i < OPERANDS; i++)
#define LOAD(operand, name)                                         \
  let name##_lanes = load_lanes(name##_tensor(), offsets[operand], \
                                share.quad && p.walk.strides[0][operand / 4][operand % 4] != 0);
#define STORE(operand, name) \
  store_lanes(name##_tensor(), offsets[operand], share.quad, name##_lanes);

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256);
  if (thread >= p.walk.spread.threads) return;
  Share share = Share(p.walk.spread, thread);
  int offsets[OPERANDS] = {};
  uint rest = share.position;
  for (uint axis = 0; axis < p.walk.rank; axis++) {
    int digit = int(axis + 1 < p.walk.rank ? p.walk.sizes[axis].take(rest) : rest);
    EACH_OPERAND offsets[i] += digit * p.walk.strides[axis][i / 4][i % 4];
  }
  [loop] do {
    LOAD_ALL
    // A thread with one element has it in every lane, and stores the first.
    [ForceUnroll] for (int lane = 0; lane < 4; lane++) {
      uint position = share.position + (share.quad ? lane : 0);
      APPLY
    }
    STORE_ALL
    EACH_OPERAND offsets[i] += p.walk.steps[i / 4][i % 4];
    share.position += p.walk.spread.period;
  } while (share.position < share.end);
}
