// The position of the first extreme element. As on the CPU, NaN never wins.
// Variants: T, Out, Compared, WORST and BETTER (an operator).

#include "reduce_pass.slang"

typealias V = Compared.Value;

TENSOR(0, T, source)
TENSOR(1, Int32, candidates)  // The winners of the pass before.
TENSOR(2, Out, target)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  Chunk chunk = Chunk(thread);
  V best = WORST;
  uint winner = 0;
  for (uint k = chunk.begin; k < chunk.end; k += chunk.step) {
    uint position = p.first != 0 ? k : uint(candidates().load(chunk.index(k, p.length)));
    V value = V(source().load(chunk.index(position, p.full_length)));
    if (value BETTER best || (value == best && position < winner)) {
      best = value;
      winner = position;
    }
  }
  target().store(int(thread), Out.Value(winner));
}
