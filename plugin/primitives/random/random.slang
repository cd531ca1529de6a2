// Four samples a thread, drawn from the stream as the CPU draws them.
// Variants: T, precision (the bits of its mantissa), and UNIFORM, NORMAL or TRUNCATED_NORMAL.

import philox;

#include "primitives/random/random_parameters.h"

PARAMETERS(RandomParameters);
TENSOR(0, Bits64, key)
TENSOR(1, Bits64, counter)
TENSOR(2, T, target)

float unit_interval(uint bits) { return asfloat(0x3f800000 | (bits & 0x7fffff)) - 1; }

float2 box_muller(uint2 bits) {
  float radius = sqrt(-2 * logarithm(max(unit_interval(bits.x), 1e-7)));
  // The CPU multiplies by 2 pi in double precision. The constant is that, times 2^37.
  float angle = float((bits.y & 0x7fffff) * 863554413089ull) * asfloat((127 - 60) << 23);
  return radius * float2(sine(angle), cosine(angle));
}

float4 draw(inout Philox generator, uint thread) {
  float4 samples = 0;
#if UNIFORM
  generator.skip(thread);
  uint4 bits = generator.next();
  // A narrower mantissa is taken from the low end too.
  bits <<= 23 - precision;
  [ForceUnroll] for (int i = 0; i < 4; i++) samples[i] = unit_interval(bits[i]);
#elif NORMAL
  generator.skip(thread);
  uint4 bits = generator.next();
  samples = float4(box_muller(bits.xy), box_muller(bits.zw));
#else
  // Each four outputs have 256 blocks set aside for the samples that they reject.
  generator.skip(uint64_t(thread) * 256);
  for (uint kept = 0; kept < 4;) {
    uint4 bits = generator.next();
    float4 normal = float4(box_muller(bits.xy), box_muller(bits.zw));
    [ForceUnroll] for (int i = 0; i < 4; i++) {
      if (kept < 4 && abs(normal[i]) < 2) {
        samples = float4(samples.yzw, normal[i]);
        kept++;
      }
    }
  }
#endif
  return samples;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), first = 4 * thread;
  if (first >= p.count) return;
  Philox generator = {key().load(0), uint4(counter().load(0), counter().load(1))};
  float4 samples = draw(generator, p.first_thread + thread);
  if (first + 4 <= p.count && target().base % (4 * T.size) == 0) {
    target().store4(int(first), to_array(samples));
    return;
  }
  for (uint i = first; i < min(first + 4, p.count); i++, samples = samples.yzwx) {
    target().store(int(i), samples.x);
  }
}
