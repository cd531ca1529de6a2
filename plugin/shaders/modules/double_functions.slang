// The further functions of math.slang and special.slang for float64, by the same methods with longer
// series. The gamma functions and the inverse of erf have no such form, and run on the host.

import doubles;

static const double double_pi = 3.141592653589793l, double_ln2 = 0.6931471805599453l;

double sigmoid(double x) {
  double e = exponential(-abs(x));
  return (x < 0 ? e : 1) / (1 + e);
}

double hyperbolic_tangent(double x) {
  double e = expm1(2 * minimum(abs(x), 20.0l));
  return copy_sign(abs(x) >= 20 ? 1 : e / (e + 2), x);
}

double hyperbolic_cosine(double x) {
  // The square of half the exponential overflows only where the result does.
  bool large = abs(x) > 700;
  double e = exponential(large ? 0.5l * abs(x) : abs(x));
  return large ? (0.5l * e) * e : 0.5l * (e + 1 / e);
}

double hyperbolic_sine(double x) {
  double e = expm1(abs(x));
  return copy_sign(abs(x) < 36 ? 0.5l * (e + e / (e + 1)) : hyperbolic_cosine(x), x);
}

double area_sine(double x) {
  double a = abs(x);
  if (!(a < 1e9l)) return copy_sign(logarithm(a) + double_ln2, x);
  return copy_sign(log1p(a + a * a / (1 + square_root(1 + a * a))), x);
}

double area_cosine(double x) {
  double t = x - 1;
  if (x < 1) return double_nan();
  return x < 1e9l ? log1p(t + square_root(t * (t + 2))) : logarithm(x) + double_ln2;
}

double area_tangent(double x) {
  double a = abs(x);
  return a <= 1 ? copy_sign(0.5l * log1p(divide(2 * a, 1 - a)), x) : double_nan();
}

// e^(y log x), which magnifies any error of the logarithm: so that is kept in two parts.
double positive_power(double x, double y) {
  double rough = y * logarithm(x);
  if (!(abs(rough) < 746)) return is_nan(rough) ? rough : rough > 0 ? double_infinity() : 0;
  int exponent;
  double f = reduce_logarithm(x, exponent), n = double(exponent), s = divide(f, f + 2);
  double s_head = leading_bits(s), f_head = leading_bits(f), y_head = leading_bits(y);
  double s_rest = (((f - 2 * s_head) - s_head * f_head) - s_head * (f - f_head)) / (f + 2);
  double minor = 2 * (s_rest + (s_head + s_rest) * atanh_excess(s * s)) + n * ln2_tail;
  double head = leading_bits(n * ln2_head + 2 * s_head + minor);
  double rest = ((n * ln2_head - head) + 2 * s_head) + minor;
  double excess = (y - y_head) * head + y * rest;
  return exponential(y_head * head) * (1 + small_expm1(excess));
}

double power(double x, double y) {
  if (y == 0 || x == 1 || (x == -1 && is_infinite(y))) return 1;
  bool whole = round_to_zero(y) == y;
  if (x < 0 && is_finite(x) && !whole) return double_nan();
  // By squaring where that is exact or short, so that 3^2 is 9 and 2^-40 a power of two.
  bool binary = fraction_bits(x) == 0, exact = false;
  double magnitude = 1;
  if (whole && abs(y) < 2048 && (y > 0 || binary)) {
    double factor = y < 0 ? divide(1.0l, abs(x)) : abs(x);
    for (uint bits = uint(int(abs(y))); bits != 0; bits >>= 1, factor *= factor) {
      if ((bits & 1) != 0) magnitude *= factor;
    }
    exact = binary || y <= 3 || (round_to_zero(x) == x && magnitude <= power_of_two(53));
  }
  if (!exact) magnitude = abs(x) == 1 && !is_nan(y) ? 1 : positive_power(abs(x), y);
  return whole && is_odd(y) ? copy_sign(magnitude, x) : magnitude;
}

// After 64 zeros.
static const uint two_over_pi_bits[39] = {
    0, 0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599,
    0x3c439041, 0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c,
    0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639,
    0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f,
    0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7,
    0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046};

// Splits |x| into quarter turns and a remainder within ±pi/4, exactly for any finite x: its
// mantissa meets only those 192 bits of 2/pi that matter at its exponent.
double reduce_angle(double x, out uint quarter_turns) {
  quarter_turns = 0;
  if (abs(x) < 0.785l) return abs(x);
  uint first_bit = uint(exponent_of(x) + 10), word = first_bit / 32, limbs[6];
  uint64_t low_half = uint(mantissa_of(x)), high_half = mantissa_of(x) >> 32, carry = 0;
  [ForceUnroll] for (int i = 5; i >= 0; i--) {
    uint64_t pair = uint64_t(two_over_pi_bits[word + i]) << 32 | two_over_pi_bits[word + i + 1];
    uint64_t digit = uint(pair >> (32 - first_bit % 32)), sum = low_half * digit + uint(carry);
    limbs[i] = uint(sum);
    carry = (carry >> 32) + (sum >> 32) + high_half * digit;
  }
  uint64_t turns = uint64_t(limbs[0]) << 32 | limbs[1], finer = uint64_t(limbs[2]) << 32 | limbs[3];
  quarter_turns = uint((turns + (uint64_t(1) << 61)) >> 62);
  double rest = double(int64_t(turns - (uint64_t(quarter_turns) << 62)));
  return (rest + double(int64_t(finer >> 11)) * power_of_two(-53)) * (double_pi * power_of_two(-63));
}

// sin(|x| + extra quarter turns).
double shifted_sine(double x, uint extra) {
  uint quarter_turns;
  double r = reduce_angle(x, quarter_turns), z = r * r;
  quarter_turns += extra;
  bool even = (quarter_turns & 1) != 0;
  double tail = 0, factorial = 20922789888000.0l;
  [ForceUnroll] for (int n = 16; n >= 2; n -= 2) {
    tail = z * ((even ? 1 / factorial : 1 / (factorial * double(n + 1))) - tail);
    factorial /= double(n * (n - 1));
  }
  double value = even ? 1 - tail : r - r * tail;
  return !is_finite(x) ? double_nan() : (quarter_turns & 2) != 0 ? -value : value;
}

double sine(double x) { return shifted_sine(x, sign_bit(x) ? 2 : 0); }
double cosine(double x) { return shifted_sine(x, 1); }

double arc_tangent(double y, double x) {
  if (is_nan(x) || is_nan(y)) return double_nan();
  double low = min(abs(x), abs(y)), high = max(abs(x), abs(y));
  double ratio = high == 0 ? 0 : low == high ? 1 : is_infinite(high) ? 0 : divide(low, high);
  // The series needs an argument within tan(pi / 8).
  bool turned = ratio > 0.41421356l;
  double t = turned ? (ratio - 1) / (ratio + 1) : ratio, z = t * t, tail = 0;
  [ForceUnroll] for (int n = 41; n >= 3; n -= 2) tail = z * (1 / double(n) - tail);
  double angle = t - t * tail;
  if (turned) angle += double_pi / 4;
  if (abs(y) > abs(x)) angle = double_pi / 2 - angle;
  return copy_sign(sign_bit(x) ? double_pi - angle : angle, y);
}

double other_leg(double x) { return square_root((1 - x) * (1 + x)); }

// erfc(z) exp(z^2) / t, where t is 4 / (4 + z), as a polynomial in 2t - 1 through Chebyshev's nodes.
static const double erfc_fit[23] = {
    2.2230912706134682e-10l, 1.7432941370459748e-10l, -3.806211970921909e-09l,
    -8.816289433294252e-10l, 3.102002746480884e-08l, 1.9781974184116967e-08l,
    -2.1161140474289923e-07l, -3.5672656991095216e-07l, 1.173681472571297e-06l,
    4.715535447187592e-06l, -9.088347339663673e-07l, -4.4203296879187124e-05l,
    -0.00011376315881873696l, 7.023973355058734e-05l, 0.0015280139119401856l,
    0.006592513333135309l, 0.019095378727501604l, 0.04350273431010631l,
    0.08271289696949563l, 0.13521345782830518l, 0.19330217556630938l,
    0.24413718227022052l, 0.27399891525012277l};

double erfc(double x) {
  double z = minimum(abs(x), 27.5l), t = 4 / (4 + z), u = (4 - z) / (4 + z), sum = 0;
  [ForceUnroll] for (int i = 0; i < 23; i++) sum = sum * u + erfc_fit[i];
  // The leading bits of z have an exact square, which the exponential needs.
  double head = leading_bits(z), tail = t * sum * exponential(-head * head);
  tail *= 1 + small_expm1((head - z) * (head + z));
  return x < 0 ? 2 - tail : tail;
}

double erf(double x) {
  if (!(abs(x) < 0.75l)) return copy_sign(1 - erfc(abs(x)), x);
  double z = x * x, tail = 0, factorial = 87178291200.0l;
  [ForceUnroll] for (int n = 14; n >= 1; n--) {
    tail = z * (1 / (factorial * double(2 * n + 1)) - tail);
    factorial /= double(n);
  }
  return 1.1283791670955126l * x * (1 - tail);
}

// log Gamma(2 + t) for |t| up to 1/2: the terms are (zeta(k) - 1) (-t)^k / k.
double log_gamma_near_two(double t) {
  static const double terms[27] = {
      0.3224670334241132l, 0.0673523010531981l, 0.020580808427784546l, 0.007385551028673986l,
      0.0028905103307415234l, 0.001192753911703261l, 0.0005096695247430425l,
      0.00022315475845357939l, 9.945751278180853e-05l, 4.492623673813314e-05l,
      2.050721277567069e-05l, 9.439488275268397e-06l, 4.374866789907488e-06l,
      2.039215753801366e-06l, 9.55141213040742e-07l, 4.492469198764566e-07l,
      2.1207184805554665e-07l, 1.0043224823968099e-07l, 4.7698101693639804e-08l,
      2.2711094608943164e-08l, 1.0838659214896955e-08l, 5.183475041970047e-09l,
      2.4836745438024785e-09l, 1.1921401405860912e-09l, 5.731367241678862e-10l,
      2.7595228851242334e-10l, 1.330476437424449e-10l};
  double sum = 0;
  [ForceUnroll] for (int i = 26; i >= 0; i--) sum = terms[i] - t * sum;
  return t * (0.42278433509846713l + t * sum);
}

// The recurrence takes a small x to two. From 16 on, Stirling's series is enough.
double log_gamma(double x) {
  static const double terms[6] = {1.0l / 12,    -1.0l / 360, 1.0l / 1260,
                                  -1.0l / 1680, 1.0l / 1188, -691.0l / 360360};
  if (is_nan(x)) return x;
  if (is_infinite(x) || (x <= 0 && round_down(x) == x)) return double_infinity();
  double z = abs(x), factors = 1, mirrored = 0;
  for (; z > 2.5l && z < 16; factors *= z) z -= 1;
  if (z >= 16) {
    double r = divide(1, z);
    [ForceUnroll] for (int i = 5; i >= 0; i--) mirrored = mirrored * r * r + terms[i];
    mirrored = (z - 0.5l) * (logarithm(z) - 1) + (0.4189385332046728l + mirrored * r);
  } else {
    double shift = z < 0.5l ? 0 : z < 1.5l ? 1 : 2;
    double rest = logarithm(shift == 2 ? factors : shift == 1 ? z : z * (1 + z));
    mirrored = log_gamma_near_two(z - shift) + (shift == 2 ? rest : -rest);
  }
  if (x > 0) return mirrored;
  double sine_of_turn = abs(sine(double_pi * (x - round_to_even(x))));
  return logarithm(divide(double_pi, sine_of_turn)) - logarithm(-x) - mirrored;
}

double digamma(double x) {
  static const double terms[6] = {1.0l / 12, -1.0l / 120, 1.0l / 252, -1.0l / 240, 1.0l / 132, -691.0l / 32760};
  if (x == 0) return -double_infinity();
  if (is_nan(x) || (x <= 0 && round_down(x) == x)) return double_nan();
  double sum = 0, series = 0;
  if (x < 0) {
    double angle = double_pi * (x - round_to_even(x));
    sum = -double_pi * divide(cosine(angle), sine(angle));
    x = 1 - x;
  }
  for (; x < 16; x += 1) sum -= divide(1, x);
  double r = divide(1, x);
  [ForceUnroll] for (int i = 5; i >= 0; i--) series = (series + terms[i]) * r * r;
  return sum + (logarithm(x) - 0.5l * r - series);
}
