// Variants: In, Out, IDENTITY, COMBINE (of `a` and `b`), and FLOATING.

#include "reduce_pass.slang"

TENSOR(0, In, source)
TENSOR(1, Out, target)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  Chunk chunk = Chunk(thread);
  In.Value a = IDENTITY;
  int index = chunk.index(chunk.begin, p.length), stride = int(chunk.step * p.inner.value);
  bool squares = p.first != 0 && p.norm != 0;
  for (uint k = chunk.begin; k < chunk.end; k += chunk.step, index += stride) {
    In.Value b = source().load(index);
#if FLOATING
    b = squares ? b * b : b;
#endif
    a = COMBINE;
  }
#if FLOATING
  if (p.last != 0 && p.divisor != 1) a = divide(a, p.divisor);
  if (p.last != 0 && p.norm == 2) a = square_root(a);
#endif
  target().store(int(thread), a);
}
