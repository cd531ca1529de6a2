// The 8-bit numbers of quantised models.

import math;

// To the nearest float with fewer bits of mantissa, or the even one of two.
float round_to_format(float x, int mantissa_bits, float smallest_normal, float largest,
                      float on_overflow) {
  // The last bit of this power of two is the format's last bit at x.
  uint exponent = asuint(clamp(abs(x), smallest_normal, largest)) >> 23;
  float anchor = asfloat((exponent + 23 - mantissa_bits) << 23);
  float rounded = (abs(x) + anchor) - anchor;
  return is_nan(x) ? x : copy_sign(rounded > largest ? on_overflow : rounded, x);
}
