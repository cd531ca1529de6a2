// What the sliding-window kernels share. Variants: T, and those of lanes.slang.
#pragma once

#include "lanes.slang"
#include "primitives/convolution/window_parameters.h"

PARAMETERS(WindowParameters);

extension tfdml::WindowImage {
  int at(uint batch, int3 pixel, uint channel) {
    int within = inner_product(pixel, strides.xyz) + int(channel) * channel_stride;
    return int(batch) * batch_stride + within;
  }
  bool holds(int3 pixel) { return all(uint3(pixel) < uint3(size.xyz)); }
}

#define TRIPLE(name) int3(p.name[0].value, p.name[1].value, p.name[2].value)
#define TAKE_TRIPLE(result, name, number) \
  int3 result;                            \
  [ForceUnroll] for (int i = 2; i >= 0; i--) result[i] = int(p.name[i].take(number))

int3 window_origin(int3 output_pixel) { return output_pixel * TRIPLE(stride) - p.padding.xyz; }
int tap_number(int3 tap) { return (tap.x * TRIPLE(window).y + tap.y) * TRIPLE(window).z + tap.z; }

// Padding does not count towards an average.
Lanes averaged(Lanes sums, int3 output_pixel) {
  int3 origin = window_origin(output_pixel);
  int3 extent = min(origin + TRIPLE(window), p.input.size.xyz) - max(origin, 0);
  let count = Accumulator.Value(extent.x * extent.y * extent.z);
  [ForceUnroll] for (int i = 0; i < lanes; i++) sums[i] = divide(sums[i], count);
  return sums;
}
