// One block of the stream a thread, which is four narrow integers or two wide ones. Variants: T.

import philox;

#include "primitives/random/random_parameters.h"

PARAMETERS(RandomIntegerParameters);
TENSOR(0, Bits64, key)
TENSOR(1, Bits64, counter)
TENSOR(2, T, target)

uint2 in_range(uint2 bits) {
  uint2 first = p.range.xy, size = p.range.zw;
  if (all(size == 0)) return bits;
  if (T.size == 4) return uint2(first.x + bits.x % size.x, 0);
  uint64_t offset = uint64_t(Int64.decode(bits)) % uint64_t(Int64.decode(size));
  return Int64.encode(Int64.decode(first) + int64_t(offset));
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), share = 16 / T.size, first = share * thread;
  if (first >= p.count) return;
  Philox generator = {key().load(0), uint4(counter().load(0), counter().load(1))};
  generator.skip(p.first_thread + thread);
  uint4 bits = generator.next();
  for (uint i = first; i < min(first + share, p.count); i++) {
    target().store(int(i), in_range(bits.xy));
    bits = T.size == 4 ? bits.yzwx : bits.zwxy;
  }
}
