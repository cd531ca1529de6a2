// What the shaders of primitives/warp.h share: a thread for each channel of each sample.
#pragma once

struct Parameters {
  Divisor channels, width, height;  // Of the samples.
  int images, image_height, image_width;
  uint threads, bilinear;
  float outside;
  uint border;
  int transform_stride;
};
PARAMETERS(Parameters);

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

// Operations that no driver may fuse or reorder, so that they round as the CPU's do. `precise` says
// this to Direct3D, but Slang leaves it out of SPIR-V.
#define ROUNDED(name, instruction, expression)                  \
  float name(float x, float y) {                                \
    __target_switch {                                           \
    case spirv:                                                 \
      return spirv_asm {                                        \
        %value:$$float = instruction $x $y;                     \
        OpDecorate %value NoContraction;                        \
        result:$$float = OpCopyObject %value                    \
      };                                                        \
    default:                                                    \
      precise float value = expression;                         \
      return value;                                             \
    }                                                           \
  }
ROUNDED(rounded_product, OpFMul, x * y)
ROUNDED(rounded_sum, OpFAdd, x + y)

// a x + b y.
float mixed(float a, float x, float b, float y) {
  return rounded_sum(rounded_product(a, x), rounded_product(b, y));
}
