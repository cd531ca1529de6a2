// Running totals along the middle of [outer, length, inner], a chunk of that axis for each thread.
// Variants: T, Wide and FLOATING.

struct Parameters {
  Divisor inner;
  Divisor chunks;
  uint threads;
  uint length;
  uint steps;
  uint scanner;
  uint exclusive;
  uint reverse;
  uint totals_only;  // Writes each chunk's total to `carries`. Otherwise it starts from there.
};
PARAMETERS(Parameters);
TENSOR(0, T, source)
TENSOR(1, Wide, carries)
TENSOR(2, T, target)

typealias V = T.Value;

// The cases follow Scanner in primitives/scan.h.
V identity() {
#if FLOATING
  if (p.scanner == 2) return -infinity();
#endif
  return V(p.scanner);
}

V combine(V a, V b) {
#if FLOATING
  if (p.scanner == 2) {
    float high = maximum(a, b);
    return is_finite(high) ? high + log1p(exponential(min(a, b) - high)) : high;
  }
#endif
  return p.scanner == 0 ? a + b : a * b;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  uint outer = thread;
  uint inner = p.inner.take(outer), begin = p.chunks.take(outer) * p.steps;
  V total = identity();
  if (p.totals_only == 0 && begin > 0) total = carries().load(int(thread));
  for (uint k = begin; k < min(begin + p.steps, p.length); k++) {
    uint along = p.reverse != 0 ? p.length - 1 - k : k;
    int index = int((outer * p.length + along) * p.inner.value + inner);
    V before = total;
    total = combine(total, source().load(index));
    if (p.totals_only == 0) target().store(index, p.exclusive != 0 ? before : total);
  }
  if (p.totals_only != 0) carries().store(int(thread), total);
}
