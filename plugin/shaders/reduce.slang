// Variants: In, Out, IDENTITY, COMBINE (of `a` and `b`), FLOATING, lanes (1 or 4, where the pass
// counts quads) and SHIFTED (each element x becomes exp(x - the peak of its row)).

#include "reduce_pass.slang"

typealias V = In.Value;

TENSOR(0, In, source)
TENSOR(1, Out, target)
TENSOR(2, In, peaks)

#define EACH_LANE [ForceUnroll] for (int i = 0; i < lanes; i++)

V combine(V a, V b) { return COMBINE; }

V finish(V a) {
#if FLOATING
  if (p.last != 0 && p.divisor != 1) a = divide(a, p.divisor);
  if (p.last != 0 && p.norm == 2) a = square_root(a);
#endif
  return a;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  Chunk chunk = Chunk(thread);
  V results[4] = {IDENTITY, IDENTITY, IDENTITY, IDENTITY};
  int index = chunk.index(chunk.begin, p.length), stride = int(chunk.step * p.inner.value);
  bool squares = p.first != 0 && p.norm != 0;
#if SHIFTED
  V peak = peaks().load(int(chunk.outer));
#endif
  for (uint k = chunk.begin; k < chunk.end; k += chunk.step, index += stride) {
    V values[4];
    if (lanes == 4) {
      values = source().load4(4 * index);
    } else {
      values[0] = source().load(index);
    }
#if SHIFTED
    EACH_LANE values[i] = exponential(values[i] - peak);
#elif FLOATING
    EACH_LANE values[i] = squares ? values[i] * values[i] : values[i];
#endif
    EACH_LANE results[i] = combine(results[i], values[i]);
  }
  if (lanes == 4 && p.joins_lanes == 0) {
    EACH_LANE results[i] = finish(results[i]);
    target().store4(4 * int(thread), results);
    return;
  }
  if (lanes == 4) {
    results[0] = combine(combine(results[0], results[1]), combine(results[2], results[3]));
  }
  target().store(int(thread), finish(results[0]));
}
