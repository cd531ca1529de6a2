// float64 elements, and the core of math.slang for them. Direct3D has only the four operations and
// conversions for doubles, so all the rest is built from those and from their bits.

import elements;

struct Float64 : IElement {
  typealias Value = double;
  static const uint size = 8;
  static const bool is_native = false;
  static double decode(uint2 bits) { return asdouble(bits.x, bits.y); }
  static uint2 encode(double value) {
    uint low, high;
    asuint(value, low, high);
    return uint2(low, high);
  }
};

uint64_t bits_of(double x) { return uint64_t(Int64.decode(Float64.encode(x))); }
double from_bits(uint64_t bits) { return asdouble(uint(bits), uint(bits >> 32)); }
uint64_t magnitude_bits(double x) { return bits_of(x) << 1 >> 1; }
uint64_t fraction_bits(double x) { return bits_of(x) << 12 >> 12; }
// Of a normal number.
uint64_t mantissa_of(double x) { return fraction_bits(x) | uint64_t(1) << 52; }
int exponent_of(double x) { return int(Float64.encode(x).y >> 20 & 0x7ff) - 1023; }
double power_of_two(int n) { return asdouble(0u, uint(n + 1023) << 20); }

double double_infinity() { return asdouble(0u, 0x7ff00000u); }
double double_nan() { return asdouble(0u, 0x7ff80000u); }
bool is_finite(double x) { return exponent_of(x) < 1024; }
bool is_nan(double x) { return magnitude_bits(x) > uint64_t(0x7ff) << 52; }
bool is_infinite(double x) { return magnitude_bits(x) == uint64_t(0x7ff) << 52; }
bool sign_bit(double x) { return Float64.encode(x).y >> 31 != 0; }
double copy_sign(double x, double sign) { return sign_bit(sign) ? -abs(x) : abs(x); }

// The first 26 bits, so that the product of two such is exact.
double leading_bits(double x) { return from_bits(bits_of(x) >> 27 << 27); }

double maximum(double x, double y) { return is_nan(x) ? x : is_nan(y) ? y : max(x, y); }
double minimum(double x, double y) { return is_nan(x) ? x : is_nan(y) ? y : min(x, y); }
double gate(double x, bool open) { return open ? x : is_finite(x) ? 0 : double_nan(); }

double significand(double x) { return from_bits(fraction_bits(x) | uint64_t(1023) << 52); }
int64_t in_ulps(double x) {
  return int64_t(bits_of(x < 1 ? 1 : x > 2 ? 2 : x)) - (int64_t(1022) << 52);
}

// Correctly rounded, as in math.slang. A driver need give no more than float32's precision.
double divide(double x, double y) {
  double scale = exponent_of(y) < -900 ? power_of_two(64) : 1;
  x *= scale;
  y *= scale;
  double top = significand(x), bottom = significand(y), inverse = double(1 / float(bottom));
  [ForceUnroll] for (int i = 0; i < 2; i++) inverse += inverse * (1 - bottom * inverse);
  int carry = top < bottom ? 1 : 0;
  int64_t divisor = in_ulps(bottom), quotient = in_ulps((carry != 0 ? 2 * top : top) * inverse);
  int64_t rest = (in_ulps(top) << (52 + carry)) - quotient * divisor;
  int64_t short_by = int(floor(float(int(rest >> 32)) * float(inverse) * (1.0 / 1048576)));
  quotient += short_by + (2 * (rest - short_by * divisor) > divisor ? 1 : 0);

  int above = exponent_of(x), below = exponent_of(y), exponent = above - below + 1022 - carry;
  bool is_zero = above == -1023 || below == 1024, is_huge = above == 1024 || below == -1023;
  double size = from_bits(uint64_t((int64_t(exponent) << 52) + quotient));
  if (is_huge || exponent > 2045) size = double_infinity();
  if (is_zero || (exponent < 0 && !is_huge)) size = 0;
  if ((is_zero && is_huge) || is_nan(x) || is_nan(y)) return double_nan();
  return sign_bit(x) != sign_bit(y) ? -size : size;
}

// What is out of range gives the lowest integer, as on the CPU. A driver's conversion is undefined.
int64_t truncated(double x) {
  int exponent = exponent_of(x);
  int64_t size = exponent < 0 ? 0 : int64_t(mantissa_of(x) << 11 >> uint((63 - exponent) & 63));
  return exponent > 62 ? int64_t(uint64_t(1) << 63) : x < 0 ? -size : size;
}

// A positive x as mantissa × 2^exponent, the mantissa from 1 up to 2.
double split_exponent(double x, out int exponent) {
  int boost = exponent_of(x) < -1022 ? 54 : 0;
  x *= power_of_two(boost);
  exponent = exponent_of(x) - boost;
  return significand(x);
}

// Newton's method from float32's root, and then the remainder in integers.
double square_root(double x) {
  int exponent;
  double m = split_exponent(x, exponent), square = (exponent & 1) != 0 ? 2 * m : m;
  double inverse = double(rsqrt(float(square)));
  [ForceUnroll] for (int i = 0; i < 2; i++) {
    inverse += 0.5l * inverse * (1 - square * inverse * inverse);
  }
  int64_t root = in_ulps(square * inverse), target = in_ulps(m) << (52 + (exponent & 1));
  root += int(floor(float(int((target - root * root) >> 32)) * float(inverse) * (0.5 / 1048576)));
  root += target - root * root > root ? 1 : 0;
  double result = from_bits(uint64_t((int64_t((exponent >> 1) + 1022) << 52) + root));
  return x < 0 ? double_nan() : x == 0 || !is_finite(x) ? x : result;
}

double round_to_zero(double x) {
  int exponent = exponent_of(x);
  uint dropped = exponent < 0 ? 63 : uint(max(52 - exponent, 0));
  return from_bits(bits_of(x) >> dropped << dropped);
}

double round_down(double x) {
  double whole = round_to_zero(x);
  return whole > x ? whole - 1 : whole;
}

double round_up(double x) { return -round_down(-x); }
bool is_odd(double whole) { return whole != 2 * round_to_zero(0.5l * whole); }

double round_to_even(double x) {
  double below = round_to_zero(abs(x)), excess = abs(x) - below;
  return copy_sign(excess > 0.5l || (excess == 0.5l && is_odd(below)) ? below + 1 : below, x);
}

// C's fmod, exact: long division of the mantissas.
double truncated_modulo(double x, double y) {
  if (!is_finite(x) || is_nan(y) || y == 0) return double_nan();
  if (abs(x) < abs(y)) return x;
  int x_exponent, y_exponent;
  uint64_t divisor = mantissa_of(split_exponent(y, y_exponent));
  uint64_t rest = mantissa_of(split_exponent(x, x_exponent)) % divisor;
  for (int left = x_exponent - y_exponent; left > 0; left -= 11) {
    rest = (rest << uint(min(left, 11))) % divisor;
  }
  int first = (y_exponent - 52) >> 1, second = y_exponent - 52 - first;
  return copy_sign((double(int64_t(rest)) * power_of_two(first)) * power_of_two(second), x);
}

double floor_modulo(double x, double y) {
  double rest = truncated_modulo(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

// e^r - 1 for |r| up to ln(2) / 2. Unrolled, its coefficients are constants.
double small_expm1(double r) {
  double sum = 0, factorial = 6227020800.0l;
  [ForceUnroll] for (int n = 13; n >= 2; n--) {
    sum = sum * r + 1 / factorial;
    factorial /= double(n);
  }
  return r + r * r * sum;
}

// The first part has 32 bits, so that its product with an exponent is exact.
static const double ln2_head = 0.6931471803691238l, ln2_tail = 1.9082149292705877e-10l;

// x = n ln(2) + the result.
double reduce_exponent(double x, out int n) {
  n = int(x * 1.4426950408889634l + copy_sign(0.5l, x));
  return (x - double(n) * ln2_head) - double(n) * ln2_tail;
}

double exponential(double x) {
  int n;
  double r = reduce_exponent(x > 710 ? 710 : x > -746 ? x : -746, n);
  // In two steps, since 2^n itself may not be a normal number.
  double result = ((small_expm1(r) + 1) * power_of_two(n >> 1)) * power_of_two(n - (n >> 1));
  return is_nan(x) ? x : result;
}

double expm1(double x) {
  if (!(abs(x) < 36)) return exponential(x) - 1;
  int n;
  double r = reduce_exponent(x, n), scale = power_of_two(n);
  return x == 0 ? x : small_expm1(r) * scale + (scale - 1);
}

// atanh(s) / s - 1, where z is s^2 and at most 0.03.
double atanh_excess(double z) {
  double sum = 0;
  [ForceUnroll] for (int n = 25; n >= 3; n -= 2) sum = z * (1 / double(n) + sum);
  return sum;
}

// log(1 + f) for 1 + f within a factor sqrt(2) of 1.
double small_log1p(double f) {
  double s = f / (f + 2);
  return f - s * (f - 2 * atanh_excess(s * s));
}

// A positive x as (1 + the result) × 2^exponent, in the range of small_log1p().
double reduce_logarithm(double x, out int exponent) {
  double m = split_exponent(x, exponent);
  if (m < 1.4142135623730951l) return m - 1;
  exponent++;
  return 0.5l * m - 1;
}

double logarithm(double x) {
  int exponent;
  double f = reduce_logarithm(x, exponent), n = double(exponent);
  double result = n * ln2_head + (small_log1p(f) + n * ln2_tail);
  return x < 0 ? double_nan() : x == 0 ? -double_infinity() : is_finite(x) ? result : x;
}

double log1p(double x) { return abs(x) < 0.29l ? small_log1p(x) : logarithm(1 + x); }

double log_add(double a, double b) {
  double high = maximum(a, b);
  return is_finite(high) ? high + log1p(exponential(min(a, b) - high)) : high;
}
