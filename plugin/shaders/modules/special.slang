// Inverse trigonometric, hyperbolic and special functions, built on math.slang since the drivers'
// own are accurate to a few digits only.

import math;

static const float pi = 3.14159265, ln2 = 0.693147181;

float arc_tangent(float y, float x) {
  if (is_nan(x) || is_nan(y)) return not_a_number();
  float low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
  float ratio = high == 0 ? 0 : low == high ? 1 : is_infinite(high) ? 0 : divide(low, high);
  // The series needs an argument within tan(pi / 8).
  bool turned = ratio > 0.41421356;
  float t = turned ? (ratio - 1) / (ratio + 1) : ratio, z = t * t, tail = 0;
  [ForceUnroll] for (int n = 19; n >= 3; n -= 2) tail = z * (1.0 / float(n) - tail);
  float angle = t - t * tail + (turned ? pi / 4 : 0);
  if (abs(y) > abs(x)) angle = pi / 2 - angle;
  return copy_sign(sign_bit(x) ? pi - angle : angle, y);
}

// sqrt(1 - x^2), without cancellation near 1.
float other_leg(float x) { return square_root((1 - x) * (1 + x)); }

float hyperbolic_cosine(float x) {
  // The square of this overflows only where the result does.
  float root = exponential(0.5 * abs(x)), e = exponential(abs(x));
  return abs(x) < 80 ? 0.5 * (e + 1 / e) : (0.5 * root) * root;
}

float hyperbolic_sine(float x) {
  float e = expm1(abs(x));
  return copy_sign(abs(x) < 20 ? 0.5 * (e + e / (e + 1)) : hyperbolic_cosine(x), x);
}

float area_sine(float x) {
  float a = abs(x);
  return copy_sign(a < 1e4 ? log1p(a + a * a / (1 + sqrt(1 + a * a))) : logarithm(a) + ln2, x);
}

float area_cosine(float x) {
  float t = x - 1;
  return x < 1 ? not_a_number() : x < 1e4 ? log1p(t + sqrt(t * (t + 2))) : logarithm(x) + ln2;
}

float area_tangent(float x) {
  float a = abs(x);
  return a <= 1 ? copy_sign(0.5 * log1p(divide(2 * a, 1 - a)), x) : not_a_number();
}

// log Gamma(2 + t) for |t| up to 1/2: the terms are (zeta(k) - 1) (-t)^k / k.
float log_gamma_near_two(float t) {
  static const float terms[11] = {0.322467033,    0.0673523011,   0.0205808084,  0.00738555103,
                                  0.00289051033,  0.00119275391,  0.000509669525, 0.000223154758,
                                  9.94575128e-05, 4.49262367e-05, 2.05072128e-05};
  float sum = 0;
  [ForceUnroll] for (int i = 10; i >= 0; i--) sum = terms[i] - t * sum;
  return t * (0.422784335 + t * sum);
}

float log_gamma_of_positive(float x) {
  if (x < 0.5) return log_gamma_near_two(x) - log1p(x) - logarithm(x);
  if (x < 1.5) return log_gamma_near_two(x - 1) - logarithm(x);
  if (x < 8) {
    float factors = 1;
    for (; x > 2.5; factors *= x) x -= 1;
    return log_gamma_near_two(x - 2) + logarithm(factors);
  }
  float r = divide(1, x), stirling = r * (1.0 / 12 - r * r * (1.0 / 360 - r * r / 1260));
  return (x - 0.5) * (logarithm(x) - 1) + (0.418938533 + stirling);
}

float log_gamma(float x) {
  if (is_nan(x)) return x;
  if (is_infinite(x) || (x <= 0 && floor(x) == x)) return infinity();
  float mirrored = log_gamma_of_positive(abs(x));
  if (x > 0) return mirrored;
  return logarithm(divide(pi, abs(sine(pi * (x - round_to_even(x)))))) - logarithm(-x) - mirrored;
}

float digamma(float x) {
  if (x == 0) return -infinity();
  if (is_nan(x) || (x <= 0 && floor(x) == x)) return not_a_number();
  float sum = 0;
  if (x < 0) {
    float angle = pi * (x - round_to_even(x));
    sum = -pi * divide(cosine(angle), sine(angle));
    x = 1 - x;
  }
  for (; x < 6; x += 1) sum -= divide(1, x);
  float r = divide(1, x), z = r * r;
  return sum + (logarithm(x) - 0.5 * r - z * (1.0 / 12 - z * (1.0 / 120 - z / 252)));
}

// The sum over k of (x + k)^-s for x > 0 and s >= 2, by Euler and Maclaurin's formula.
float hurwitz_zeta(float s, float x) {
  static const float bernoulli_over_factorial[4] = {1.0 / 12, -1.0 / 720, 1.0 / 30240,
                                                    -1.0 / 1209600};
  float sum = 0;
  for (int k = 0; k < 10; k++) sum += power(x + float(k), -s);
  float r = divide(1, x + 10), factor = s * r * r, tail = 1 / (s - 1) + 0.5 * r;
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    tail += bernoulli_over_factorial[i] * factor;
    factor *= (s + float(2 * i + 1)) * (s + float(2 * i + 2)) * r * r;
  }
  return sum + power(x + 10, 1 - s) * tail;
}

float polygamma(float n, float x) {
  if (is_nan(x) || !is_finite(n) || n < 0 || floor(n) != n) return not_a_number();
  if (n == 0) return digamma(x);
  float sign = n == 2 * floor(0.5 * n) ? -1 : 1, factorial = 1;
  for (float k = 2; k <= min(n, 35); k += 1) factorial *= k;
  if (x <= 0 && floor(x) == x) return sign > 0 ? infinity() : not_a_number();
  float sum = hurwitz_zeta(n + 1, x > 0 ? x : x - floor(x));
  // The terms left of zero are the difference of two such sums.
  if (x < 0) sum += sign * (hurwitz_zeta(n + 1, ceil(x) - x) - hurwitz_zeta(n + 1, 1 - x));
  return sign * factorial * sum;
}

float inverse_erf(float x) {
  float a = abs(x);
  if (!(a < 1) || is_nan(x)) return a == 1 ? copy_sign(infinity(), x) : not_a_number();
  // Winitzki's estimate, then Newton's method. The tail is solved through erfc, which keeps digits.
  float l = logarithm((1 - a) * (1 + a)), b = 4.33074675 + 0.5 * l;
  float z = a < 0.1 ? 0.886226925 * a : sqrt(sqrt(b * b - l / 0.147) - b);
  for (int i = 0; i < 3; i++) {
    float excess = a < 0.5 ? erf(z) - a : (1 - a) - erfc(z);
    z -= excess * 0.886226925 * exponential(z * z);
  }
  return copy_sign(z, x);
}
