// Scrambles a pair of seeds into a key and a counter. Variants: T.

import philox;

TENSOR(0, T, seeds)
TENSOR(1, Bits64, key)
TENSOR(2, Bits64, counter)

[shader("compute")]
[numthreads(1, 1, 1)]
void main() {
  uint4 words = uint4(Int64.encode(seeds().load(0)), Int64.encode(seeds().load(1)));
  Philox generator = {uint2(0x3ec8f720, 0x02461e29), words};
  uint4 mixed = generator.next();
  key().store(0, mixed.xy);
  counter().store(0, uint2(0));
  counter().store(1, mixed.zw);
}
