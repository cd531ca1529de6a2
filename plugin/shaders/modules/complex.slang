// Complex numbers, as the real and imaginary parts of a float2.

import math;
import special;

bool is_zero(float2 z) { return z.x == 0 && z.y == 0; }
float2 conjugate(float2 z) { return float2(z.x, -z.y); }
float2 times_i(float2 z) { return float2(-z.y, z.x); }
float2 times(float2 a, float2 b) { return float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

bool has_infinity(float2 z) { return is_infinite(z.x) || is_infinite(z.y); }
bool is_undefined(float2 z) { return is_nan(z.x) && is_nan(z.y); }
// C counts a number with one infinite part as infinite, whatever the other is. This is its direction.
float2 towards_infinity(float2 z) {
  return float2(copy_sign(is_infinite(z.x) ? 1 : 0, z.x), copy_sign(is_infinite(z.y) ? 1 : 0, z.y));
}
float2 without_nan(float2 z) { return float2(is_nan(z.x) ? 0 : z.x, is_nan(z.y) ? 0 : z.y); }

// Smith's method, which squares nothing that could overflow.
float2 over(float2 a, float2 b) {
  if (is_zero(b)) return a * copy_sign(infinity(), b.x);
  if (has_infinity(b) && is_finite(a.x) && is_finite(a.y)) {
    return 0 * times(0.5 * a, conjugate(towards_infinity(b)));
  }
  float2 numerator = a, denominator = b;
  if (abs(b.y) > abs(b.x)) {
    a = -times_i(a);
    b = -times_i(b);
  }
  float ratio = b.y == 0 ? 0 : divide(b.y, b.x), divisor = b.x + b.y * ratio;
  float2 result = float2(divide(a.x + a.y * ratio, divisor), divide(a.y - a.x * ratio, divisor));
  if (is_undefined(result) && has_infinity(numerator) && is_finite(b.x) && is_finite(b.y)) {
    return infinity() * times(towards_infinity(numerator), conjugate(denominator));
  }
  return result;
}

float magnitude(float2 z) {
  if (has_infinity(z)) return infinity();
  float high = maximum(abs(z.x), abs(z.y)), ratio = divide(minimum(abs(z.x), abs(z.y)), high);
  return high == 0 ? 0 : high * square_root(1 + ratio * ratio);
}

float2 direction(float2 z) {
  float size = magnitude(z);
  return size == 0 ? float2(0) : float2(divide(z.x, size), divide(z.y, size));
}

float2 complex_exponential(float2 z) {
  if (is_infinite(z.x) && !is_finite(z.y)) return z.x < 0 ? float2(0) : float2(z.x, not_a_number());
  float size = exponential(z.x);
  return z.y == 0 ? float2(size, z.y) : size * float2(cosine(z.y), sine(z.y));
}

float2 complex_logarithm(float2 z) {
  return float2(logarithm(magnitude(z)), arc_tangent(z.y, z.x));
}

float2 complex_root(float2 z) {
  if (is_infinite(z.y)) return float2(infinity(), z.y);
  float major = square_root(0.5 * abs(z.x) + 0.5 * magnitude(z));
  float minor = major == 0 ? 0 : divide(0.5 * abs(z.y), major);
  return z.x < 0 ? float2(minor, copy_sign(major, z.y)) : float2(major, copy_sign(minor, z.y));
}

float2 complex_power(float2 base, float2 exponent) {
  if (is_zero(base) && exponent.x > 0) return 0;
  float2 logarithm = complex_logarithm(base), product = times(exponent, logarithm);
  if (is_undefined(product) && (has_infinity(exponent) || has_infinity(logarithm))) {
    product = infinity() * times(has_infinity(exponent) ? towards_infinity(exponent) : without_nan(exponent),
                                 has_infinity(logarithm) ? towards_infinity(logarithm) : without_nan(logarithm));
  }
  return complex_exponential(product);
}

// e^(-2 pi i k / n) for k < n < 2^31, where `step` is 1 / n. Whole quarter turns are taken off in
// integers, so the error is a rounding or two however large n is.
float2 root_of_unity(uint k, uint n, float step) {
  uint quarters = uint(float(k) * (4 * step) + 0.5);
  float r = float(int(4 * k - quarters * n)) * step * 1.57079633, z = r * r;
  float odd = r + r * z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880))));
  float tail = -1.0 / 720 + z * (1.0 / 40320 - z * (1.0 / 3628800));
  float even = 1 + z * (-0.5 + z * (1.0 / 24 + z * tail));
  float2 w = (quarters & 1) != 0 ? float2(-odd, -even) : float2(even, -odd);
  return (quarters & 2) != 0 ? -w : w;
}

// e^(-pi i k^2 / n), where `step` is 1 / 2n.
float2 chirp(uint k, uint n, float step) {
  return root_of_unity(uint(uint64_t(k) * k % (2 * n)), 2 * n, step);
}
