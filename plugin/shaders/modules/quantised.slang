// The 8-bit numbers of quantised models.

import elements;
import math;

int sign_extended(uint byte) { return int(byte << 24) >> 24; }

struct Int8 : IElement {
  typealias Value = int;
  static const uint size = 1;
  static const bool is_native = false;
  static int decode(uint2 bits) { return sign_extended(bits.x); }
  static uint2 encode(int value) { return uint2(uint(value) & 0xff, 0); }
};

int byte_value(uint byte, int is_signed) { return is_signed != 0 ? sign_extended(byte) : int(byte); }

// `symbol` is C's operator, or the first character of a shift's.
int byte_arithmetic(int x, int y, int symbol) {
  if (symbol == int('+')) return x + y;
  if (symbol == int('-')) return x - y;
  if (symbol == int('*')) return x * y;
  if (symbol == int('&')) return x & y;
  if (symbol == int('|')) return x | y;
  if (symbol == int('^')) return x ^ y;
  int shift = clamp(y, 0, 7);
  return symbol == int('<') ? x << shift : x >> shift;
}

// To the nearest float with fewer bits of mantissa, or the even one of two.
float round_to_format(float x, int mantissa_bits, float smallest_normal, float largest,
                      float on_overflow) {
  // The last bit of this power of two is the format's last bit at x.
  uint exponent = asuint(clamp(abs(x), smallest_normal, largest)) >> 23;
  float anchor = asfloat((exponent + 23 - mantissa_bits) << 23);
  float rounded = (abs(x) + anchor) - anchor;
  return is_nan(x) ? x : copy_sign(rounded > largest ? on_overflow : rounded, x);
}
