// What the sliding-window kernels share. Variants: T, and those of lanes.slang.
#pragma once

#include "lanes.slang"

struct Image {
  int3 size;
  int batch_stride;
  int3 strides;
  int channel_stride;

  int at(uint batch, int3 pixel, uint channel) {
    return int(batch) * batch_stride + inner_product(pixel, strides) + int(channel) * channel_stride;
  }
  bool holds(int3 pixel) { return all(uint3(pixel) < uint3(size)); }
};

struct Parameters {
  Image input, output;
  Divisor channel_groups;
  Divisor extent[3];  // Of the pixels that the threads, or a thread's loop, run over.
  Divisor window[3], stride[3], dilation[3];
  Divisor multiplier, tap_strips;
  int3 padding;
  uint threads;
  uint output_channels;
  uint pixels;
  uint chunk_pixels;
};
PARAMETERS(Parameters);

#define TRIPLE(name) int3(p.name[0].value, p.name[1].value, p.name[2].value)
#define TAKE_TRIPLE(result, name, number) \
  int3 result;                            \
  [ForceUnroll] for (int i = 2; i >= 0; i--) result[i] = int(p.name[i].take(number))

int3 window_origin(int3 output_pixel) { return output_pixel * TRIPLE(stride) - p.padding; }
int tap_number(int3 tap) { return (tap.x * TRIPLE(window).y + tap.y) * TRIPLE(window).z + tap.z; }

// Padding does not count towards an average.
float pixels_covered(int3 output_pixel) {
  int3 origin = window_origin(output_pixel);
  int3 extent = min(origin + TRIPLE(window), p.input.size) - max(origin, 0);
  return float(extent.x * extent.y * extent.z);
}
