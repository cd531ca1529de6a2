// One elementwise formula over broadcast views, built ahead so that an eager op need not wait for a
// compiler. tools/shaders defines the tensors, OPERANDS (their number), LOAD_ALL, APPLY (the
// formula, for `lane`) and STORE_ALL.

#include "walk.slang"

PARAMETERS(MapParameters);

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
    LOAD_ALL
    // A thread with one element has it in every lane, and stores the first.
    [ForceUnroll] for (int lane = 0; lane < lanes; lane++) {
      uint position = own.position + (own.quad ? lane : 0);
      APPLY
    }
    STORE_ALL
    EACH_OPERAND offsets[i] += p.walk.steps[i / 4][i % 4];
    own.position += p.walk.spread.period;
  } while (own.position < own.end);
}
