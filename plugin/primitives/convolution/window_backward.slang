// A thread for each input gathers from the windows that cover it, so no two threads add to one
// place and the result is repeatable. Variants: AVERAGE or MAXIMUM.

#include "window.slang"

TENSOR(0, T, output_gradient)
TENSOR(1, T, input_gradient)
TENSOR(2, Accumulator, winners)  // Laid out as the output's gradient is.

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint batch = thread_index(group, local, 64);
  if (batch >= p.threads) return;
  uint channel = p.channel_groups.take(batch) * lanes;
  TAKE_TRIPLE(pixel, extent, batch);

  int3 padded = pixel + p.padding.xyz, first, end;
  int3 reach = (TRIPLE(window) - 1) * TRIPLE(dilation);
  [ForceUnroll] for (int i = 0; i < 3; i++) {
    first[i] = int(p.stride[i].divide(uint(max(padded[i] - reach[i], 0)) + p.stride[i].value - 1));
    end[i] = min(int(p.stride[i].divide(uint(padded[i]))) + 1, p.output.size[i]);
  }

  Lanes sum = 0;
  int3 source;
  for (source.x = first.x; source.x < end.x; source.x++) {
    for (source.y = first.y; source.y < end.y; source.y++) {
      for (source.z = first.z; source.z < end.z; source.z++) {
        int3 distance = padded - source * TRIPLE(stride);
        int index = p.output.at(batch, source, channel);
#if AVERAGE
        sum += averaged(LOAD(output_gradient, index), source);
#else
        sum += select(LOAD(winners, index) == Accumulator.Value(tap_number(distance)),
                      LOAD(output_gradient, index), Lanes(0));
#endif
      }
    }
  }
  STORE(input_gradient, p.input.at(batch, pixel, channel), sum);
}
