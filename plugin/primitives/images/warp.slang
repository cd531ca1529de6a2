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
