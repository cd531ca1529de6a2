// What the shaders of primitives/images/warp.h share: a thread for each channel of each sample.
#pragma once

#include "primitives/images/images_parameters.h"

PARAMETERS(WarpParameters);

struct Sample {
  int batch, y, x, channel;

  __init(uint thread) {
    channel = int(p.channels.take(thread));
    x = int(p.width.take(thread));
    y = int(p.height.take(thread));
    batch = int(thread);
  }
};

int pixel_number(int image, int y, int x) {
  return (image * p.image_height + y) * p.image_width + x;
}

// Halves go away from zero.
float nearest_whole(float x) {
  float below = floor(abs(x));
  return copy_sign(abs(x) - below >= 0.5 ? below + 1 : below, x);
}

// x / y to the nearest float, where a GPU's own quotient may be a few units out.
float rounded_quotient(float x, float y) {
  float rough = x / y;
  if (!(abs(rough) > 1e-30 && abs(rough) < 1e30 && min(abs(x), abs(y)) > 1e-30)) return rough;
  int top = (asint(x) & 0x7fffff) | 0x800000, bottom = (asint(y) & 0x7fffff) | 0x800000;
  int exponent = ((asint(x) >> 23) & 0xff) - ((asint(y) >> 23) & 0xff) + 126;
  if (top < bottom) {
    top *= 2;
    exponent--;
  }
  int mantissa = int(float(top) / float(bottom) * 8388608);
  // Both products overflow, but their difference is small.
  int rest = int((uint(top) << 23) - uint(mantissa) * uint(bottom));
  int short_by = int(floor(float(rest) / float(bottom)));
  mantissa += short_by + (2 * (rest - short_by * bottom) > bottom ? 1 : 0);
  return copy_sign(asfloat((exponent << 23) + mantissa), rough);
}
