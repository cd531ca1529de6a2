// Correlates each channel with its own filter. A thread has a strip of outputs along the width, which
// share each weight. plugin/primitives/convolution/depthwise.cc also puts input gradients in this form.
// Variants: In, Out, lanes (channels a thread: 1 or 4) and WEIGHTED. Without weights, each tap has an
// image of its own, and the filter's strides lead to it.

#include "primitives/convolution/window_parameters.h"

PARAMETERS(DepthwiseParameters);
static const int strip = kDepthwiseStrip;
TENSOR(0, In, source)
TENSOR(1, Out, target)
TENSOR(2, In, filter)

#include "lanes.slang"

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint rest = thread_index(group, local, 64);
  if (rest >= p.threads) return;
  int channel = int(p.channel_groups.take(rest)) * lanes;
  int4 pixel;
  pixel.z = int(p.strips.take(rest)) * strip;
  pixel.y = int(p.rows.take(rest));
  pixel.x = int(p.planes.take(rest));
  pixel.w = int(rest);
  int3 origin = pixel.xyz * p.stride.xyz - p.padding.xyz;
  int first = inner_product(int4(origin, pixel.w), p.source_pixel) +
              int(p.multiplier.divide(uint(channel))) * p.source_channel;

  Lanes sums[strip] = {};
  for (uint line = 0; line < p.window_lines; line++) {
    uint copy = line;
    int2 tap;
    tap.y = int(p.window_rows.take(copy));
    tap.x = int(p.window_planes.take(copy));
    int2 shift = tap * p.dilation.xy;
    if (any(uint2(origin.xy + shift) >= uint2(p.source_size.xy))) continue;
    int index = first + inner_product(shift, p.source_pixel.xy) + int(copy) * p.source_copy;
    int weights = inner_product(int3(tap, int(copy)), p.filter_tap.xyw), x = origin.z;
    for (uint column = 0; column < p.window_columns; column++) {
#if WEIGHTED
      Lanes weight = LOAD(filter, weights + channel * p.filter_channel);
#endif
      [ForceUnroll] for (int i = 0; i < strip; i++) {
        int ahead = i * p.stride.z, at = index + ahead * p.source_pixel.z;
        if (uint(x + ahead) < uint(p.source_size.z)) {
#if WEIGHTED
          sums[i] += LOAD(source, at) * weight;
#else
          sums[i] += LOAD(source, at + weights);
#endif
        }
      }
      x += p.dilation.z;
      index += p.dilation.z * p.source_pixel.z;
      weights += p.filter_tap.z;
    }
  }
  int index = inner_product(pixel, p.target_pixel) + channel * p.target_channel;
  [ForceUnroll] for (int i = 0; i < strip; i++) {
    if (pixel.z + i < p.width) STORE(target, index + i * p.target_pixel.z, sums[i]);
  }
}
