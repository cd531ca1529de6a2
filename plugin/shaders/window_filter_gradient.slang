// Partial sums, [chunk of output pixels, tap, channel], of a depthwise filter's gradient.

#include "window.slang"

TENSOR(0, T, input)
TENSOR(1, T, output_gradient)
TENSOR(2, Float32, partial_sums)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), chunk = thread;
  if (thread >= p.threads) return;
  uint channel = p.channel_groups.take(chunk) * lanes, input_channel = p.multiplier.divide(channel);
  TAKE_TRIPLE(tap, window, chunk);
  int3 shift = tap * TRIPLE(dilation);

  Lanes sum = 0;
  uint begin = chunk * p.chunk_pixels;
  for (uint k = begin; k < min(begin + p.chunk_pixels, p.pixels); k++) {
    uint batch = k;
    TAKE_TRIPLE(pixel, extent, batch);
    int3 source = window_origin(pixel) + shift;
    if (p.input.holds(source)) {
      sum += LOAD(input, p.input.at(batch, source, input_channel)) *
             LOAD(output_gradient, p.output.at(batch, pixel, channel));
    }
  }
  STORE(partial_sums, int(thread * lanes), sum);
}
