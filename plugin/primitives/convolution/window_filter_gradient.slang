// Partial sums, [chunk of output pixels, tap, channel], of a depthwise filter's gradient. A thread
// has a few neighbouring taps, which share each pixel's place and gradient.

#include "window.slang"

TENSOR(0, T, input)
TENSOR(1, T, output_gradient)
TENSOR(2, Accumulator, partial_sums)

static const int strip = kFilterGradientStrip;

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint chunk = thread_index(group, local, 64);
  if (chunk >= p.threads) return;
  uint channel = p.channel_groups.take(chunk) * lanes, input_channel = p.multiplier.divide(channel);
  int3 tap;
  tap.z = int(p.tap_strips.take(chunk)) * strip;
  tap.y = int(p.window[1].take(chunk));
  tap.x = int(p.window[0].take(chunk));
  int3 shift = tap * TRIPLE(dilation), window = TRIPLE(window);

  Lanes sums[strip] = {};
  uint begin = chunk * p.chunk_pixels;
  for (uint k = begin; k < min(begin + p.chunk_pixels, p.pixels); k++) {
    uint batch = k;
    TAKE_TRIPLE(pixel, extent, batch);
    int3 source = window_origin(pixel) + shift;
    int index = p.input.at(batch, source, input_channel);
    Lanes gradient = LOAD(output_gradient, p.output.at(batch, pixel, channel));
    [ForceUnroll] for (int i = 0; i < strip; i++) {
      int ahead = i * int(p.dilation[2].value);
      if (p.input.holds(source + int3(0, 0, ahead))) {
        sums[i] += LOAD(input, index + ahead * p.input.strides.z) * gradient;
      }
    }
  }
  int first = int(chunk) * window.x * window.y * window.z + tap_number(tap);
  [ForceUnroll] for (int i = 0; i < strip; i++) {
    if (tap.z + i < window.z) {
      STORE(partial_sums, (first + i) * int(p.output_channels) + int(channel), sums[i]);
    }
  }
}
