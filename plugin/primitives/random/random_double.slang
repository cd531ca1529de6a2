// Two float64 samples a thread, drawn from the stream as the CPU draws them.
// Variants: T, and UNIFORM, NORMAL or TRUNCATED_NORMAL.

import double_functions;
import philox;

#include "primitives/random/random_parameters.h"

PARAMETERS(RandomParameters);
TENSOR(0, Bits64, key)
TENSOR(1, Bits64, counter)
TENSOR(2, T, target)

double unit_interval(uint2 bits) { return asdouble(bits.y, 0x3ff00000 | (bits.x & 0xfffff)) - 1; }

double[2] box_muller(uint4 bits) {
  double radius = square_root(-2 * logarithm(maximum(unit_interval(bits.xy), 1e-7l)));
  double angle = 2 * double_pi * unit_interval(bits.zw);
  return {radius * sine(angle), radius * cosine(angle)};
}

double[2] draw(inout Philox generator, uint thread) {
#if UNIFORM
  generator.skip(thread);
  uint4 bits = generator.next();
  return {unit_interval(bits.xy), unit_interval(bits.zw)};
#elif NORMAL
  generator.skip(thread);
  return box_muller(generator.next());
#else
  // Each two outputs have 128 blocks set aside for the samples that they reject.
  generator.skip(uint64_t(thread) * 128);
  double samples[2] = {};
  for (uint kept = 0; kept < 2;) {
    double normal[2] = box_muller(generator.next());
    [ForceUnroll] for (int i = 0; i < 2; i++) {
      if (kept < 2 && abs(normal[i]) < 2) {
        samples = {samples[1], normal[i]};
        kept++;
      }
    }
  }
  return samples;
#endif
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), first = 2 * thread;
  if (first >= p.count) return;
  Philox generator = {key().load(0), uint4(counter().load(0), counter().load(1))};
  double samples[2] = draw(generator, p.first_thread + thread);
  target().store(int(first), samples[0]);
  if (first + 1 < p.count) target().store(int(first + 1), samples[1]);
}
