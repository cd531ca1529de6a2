// Arithmetic that gives the CPU's answers on any driver. The built-in functions differ between
// drivers for large arguments, negative bases, NaN and infinity, so only their safe core is used.
// These depend on the order of their operations, which a variant keeps unless it `may_contract`.

float infinity() { return asfloat(0x7f800000u); }
float not_a_number() { return asfloat(0x7fc00000u); }
bool is_nan(float x) { return (asuint(x) & 0x7fffffff) > 0x7f800000; }
bool is_infinite(float x) { return (asuint(x) & 0x7fffffff) == 0x7f800000; }
bool is_finite(float x) { return (asuint(x) & 0x7fffffff) < 0x7f800000; }
bool sign_bit(float x) { return asuint(x) >> 31 != 0; }
// Not by merging bits: for lavapipe on AVX-512, LLVM before 23 compiles that wrongly in a branch.
float copy_sign(float x, float sign) { return sign_bit(sign) ? -abs(x) : abs(x); }

// The built-in needs an extension for integers.
int inner_product<let n : int>(vector<int, n> a, vector<int, n> b) {
  int sum = 0;
  [ForceUnroll] for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// The first 12 bits, so that the product of two such is exact.
float leading_bits(float x) { return asfloat(asuint(x) & 0xfffff000); }

float maximum(float x, float y) { return is_nan(x) ? x : is_nan(y) ? y : max(x, y); }
float minimum(float x, float y) { return is_nan(x) ? x : is_nan(y) ? y : min(x, y); }
int maximum(int x, int y) { return max(x, y); }
int minimum(int x, int y) { return min(x, y); }
int64_t maximum(int64_t x, int64_t y) { return x > y ? x : y; }
int64_t minimum(int64_t x, int64_t y) { return x < y ? x : y; }

float round_down(float x) { return floor(x); }
float round_up(float x) { return ceil(x); }
float round_to_zero(float x) { return trunc(x); }

// x times 0 or 1, so that an infinite or NaN x still shows.
float gate(float x, bool open) { return open ? x : is_finite(x) ? 0 : not_a_number(); }

int biased_exponent(float x) { return int(asuint(x) >> 23 & 0xff); }
float significand(float x) { return asfloat(asuint(x) & 0x7fffff | 0x3f800000); }
// A number of about 1 to 2, in units of its last bit.
int in_ulps(float x) { return asint(clamp(x, 1, 2)) - 0x3f000000; }

// Correctly rounded. A GPU's own quotient, and its reciprocal, may be a few units out, so the
// remainder is worked out in integers. As on the CPU, a subnormal result is zero.
float divide(float x, float y) {
  float scale = abs(y) < 1e-30 ? 4294967296.0 : 1;
  x *= scale;
  y *= scale;
  float top = significand(x), bottom = significand(y), inverse = 1 / bottom;
  int carry = top < bottom ? 1 : 0, divisor = in_ulps(bottom);
  int quotient = in_ulps((carry != 0 ? 2 * top : top) * inverse);
  // Both products overflow, but their difference is small.
  int rest = (in_ulps(top) << (23 + carry)) - quotient * divisor;
  int short_by = int(floor(float(rest) * (inverse * (1.0 / 8388608))));
  quotient += short_by + (2 * (rest - short_by * divisor) > divisor ? 1 : 0);

  int above = biased_exponent(x), below = biased_exponent(y), exponent = above - below + 126 - carry;
  bool is_zero = above == 0 || below == 255, is_huge = above == 255 || below == 0;
  uint bits = is_huge || exponent > 253 ? 0x7f800000 : uint((exponent << 23) + quotient);
  if (is_zero || (exponent < 0 && !is_huge)) bits = 0;
  bool is_undefined = (is_zero && is_huge) || is_nan(x) || is_nan(y);
  return asfloat(is_undefined ? 0x7fc00000 : bits | (asuint(x) ^ asuint(y)) & 0x80000000);
}

// Correctly rounded, in the same way.
float square_root(float x) {
  float scale = x < 1e-30 ? 4294967296.0 : 1, raised = x * scale;
  int exponent = biased_exponent(raised) - biased_exponent(scale), odd = exponent & 1;
  float m = significand(raised), square = odd != 0 ? 2 * m : m, inverse = rsqrt(square);
  int root = in_ulps(square * inverse), target = in_ulps(m) << (23 + odd);
  root += int(floor(float(target - root * root) * (inverse * (0.5 / 8388608))));
  root += target - root * root > root ? 1 : 0;
  float result = asfloat((((exponent >> 1) + 126) << 23) + root);
  return raised > 0 && is_finite(x) ? result : raised < 0 ? not_a_number() : raised;
}

float round_to_even(float x) {
  float below = floor(x), excess = x - below;
  bool up = excess > 0.5 || (excess == 0.5 && below != 2 * floor(0.5 * below));
  return abs(x) < 8388608 ? copy_sign(up ? below + 1 : below, x) : x;
}

// e^r - 1 for |r| up to ln(2) / 2.
float small_expm1(float r) {
  float tail = mad(mad(mad(r, 1.0 / 5040, 1.0 / 720), r, 1.0 / 120), r, 1.0 / 24);
  return mad(r * r, mad(mad(tail, r, 1.0 / 6), r, 0.5), r);
}

static const float ln2_high = 0.693359375, ln2_low = -2.12194440e-4;

// x × 2^n. In two steps, since 2^n itself may not be a normal float.
float scaled(float x, int n) {
  int first = n >> 1;
  return (x * asfloat((first + 127) << 23)) * asfloat((n - first + 127) << 23);
}

float exponential(float x) {
  float bounded = clamp(x, -104, 89), n = floor(mad(bounded, 1.44269504, 0.5));
  float r = mad(n, -ln2_low, mad(n, -ln2_high, bounded));
  return is_nan(x) ? x : scaled(small_expm1(r) + 1, int(n));
}

float expm1(float x) {
  if (!(abs(x) < 16)) return exponential(x) - 1;
  float n = floor(mad(x, 1.44269504, 0.5)), scale = asfloat((int(n) + 127) << 23);
  float result = mad(small_expm1(mad(n, -ln2_low, mad(n, -ln2_high, x))), scale, scale - 1);
  return x == 0 ? x : result;
}

// log(1 + f) for 1 + f within a factor sqrt(2) of 1.
float small_log1p(float f) {
  float s = f / (f + 2), z = s * s;
  float series = mad(mad(mad(z, 1.0 / 9, 1.0 / 7), z, 1.0 / 5), z, 1.0 / 3);
  return mad(-s, mad(-2 * z, series, f), f);
}

float logarithm(float x) {
  int exponent = (asint(x) - 0x3f3504f3) >> 23;
  float mantissa = asfloat(asint(x) - (exponent << 23));
  float result = exponent * ln2_high + (small_log1p(mantissa - 1) + exponent * ln2_low);
  return x < 0 ? not_a_number() : x == 0 ? -infinity() : is_finite(x) ? result : x;
}

float log1p(float x) { return abs(x) < 0.29 ? small_log1p(x) : logarithm(1 + x); }

// For operands far from the ends of the range. One step takes a GPU's quotient to within an ulp,
// and to the very number where that is exact.
float refined_quotient(float x, float y) {
  float inverse = 1 / y, rough = leading_bits(x * inverse), head = leading_bits(y);
  return mad(mad(-rough, y - head, mad(-rough, head, x)), inverse, rough);
}

float sigmoid(float x) {
  float e = exponential(-abs(x));
  return refined_quotient(x < 0 ? e : 1, 1 + e);
}

float hyperbolic_tangent(float x) {
  float e = expm1(2 * minimum(abs(x), 10));
  return abs(x) >= 10 ? copy_sign(1, x) : copy_sign(refined_quotient(e, e + 2), x);
}

// e^(y log x), which magnifies any error of the logarithm: so that is kept in two parts.
float positive_power(float x, float y) {
  float rough = y * logarithm(x);
  if (!(abs(rough) < 104)) return exponential(rough);
  int exponent = (asint(x) - 0x3f3504f3) >> 23;
  float f = asfloat(asint(x) - (exponent << 23)) - 1, s = f / (f + 2), z = s * s;
  float s_head = leading_bits(s), f_head = leading_bits(f), y_head = leading_bits(y);
  float s_rest = (((f - 2 * s_head) - s_head * f_head) - s_head * (f - f_head)) / (f + 2);
  float series = 1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11))));
  float minor = 2 * (s_rest + s * z * series) + exponent * ln2_low;
  float head = leading_bits(exponent * ln2_high + 2 * s_head + minor);
  float rest = ((exponent * ln2_high - head) + 2 * s_head) + minor;
  float excess = (y - y_head) * head + y * rest;
  float major = exponential(y_head * head);
  return is_finite(major) ? major + major * small_expm1(excess) : major;
}

float power(float x, float y) {
  if (y == 0 || x == 1 || (x == -1 && is_infinite(y))) return 1;
  bool whole = floor(y) == y, odd = whole && is_finite(y) && y != 2 * floor(0.5 * y);
  if (x < 0 && is_finite(x) && !whole) return not_a_number();
  // By squaring where that is exact or short, so that 3^2 is 9 and 2^-40 a power of two.
  bool binary = (asuint(x) & 0x7fffff) == 0, exact = false;
  float magnitude = 1;
  if (whole && abs(y) < 256 && (y > 0 || binary)) {
    float factor = y < 0 ? divide(1, abs(x)) : abs(x);
    for (uint bits = uint(abs(y)); bits != 0; bits >>= 1, factor *= factor) {
      if ((bits & 1) != 0) magnitude *= factor;
    }
    exact = binary || y <= 3 || (floor(x) == x && magnitude <= 16777216);
  }
  if (!exact) magnitude = positive_power(abs(x), y);
  return odd ? copy_sign(magnitude, x) : magnitude;
}

// Splits |x| into quarter turns and a remainder within ±pi/4, exactly for any finite x: its
// mantissa meets only those bits of 2/pi that matter at its exponent.
float reduce_angle(float x, out uint quarter_turns) {
  static const uint two_over_pi[8] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                      0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
  quarter_turns = 0;
  if (abs(x) < 0.785) return abs(x);
  uint first_bit = ((asuint(x) >> 23) & 0xff) - 120, word = first_bit / 32;
  uint64_t mantissa = (asuint(x) & 0x7fffff) | 0x800000, products[3];
  [ForceUnroll] for (uint i = 0; i < 3; i++) {
    uint64_t pair = uint64_t(two_over_pi[word + i]) << 32 | two_over_pi[word + i + 1];
    products[i] = mantissa * uint(pair >> (32 - first_bit % 32));
  }
  uint64_t turns = (products[0] << 32) + products[1] + (products[2] >> 32);
  quarter_turns = uint((turns + (uint64_t(1) << 61)) >> 62);
  return float(int64_t(turns - (uint64_t(quarter_turns) << 62))) * 3.40612158e-19;
}

// sin(|x| + extra quarter turns).
float shifted_sine(float x, uint extra) {
  uint quarter_turns;
  float r = reduce_angle(x, quarter_turns), z = r * r;
  quarter_turns += extra;
  float odd = r + r * z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880))));
  float even = 1 + z * (-0.5 + z * (1.0 / 24 + z * (-1.0 / 720 + z * (1.0 / 40320 - z / 3628800))));
  float value = (quarter_turns & 1) != 0 ? even : odd;
  return !is_finite(x) ? not_a_number() : (quarter_turns & 2) != 0 ? -value : value;
}

float sine(float x) { return shifted_sine(x, sign_bit(x) ? 2 : 0); }
float cosine(float x) { return shifted_sine(x, 1); }

float erfc(float x) {
  // A least-squares fit of erfc(z) exp(z^2) / t, as a polynomial in 2t - 1.
  static const float fit[10] = {2.35418374e-05, -0.000263591577, 0.000361435136, 0.00152110222,
                                -0.00321632808, -0.0107514568,   0.0182176692,   0.139735776,
                                0.343580478,    0.510791357};
  float z = min(abs(x), 10.5), t = refined_quotient(2, 2 + z), sum = fit[0];
  [ForceUnroll] for (int i = 1; i < 10; i++) sum = mad(sum, mad(2, t, -1), fit[i]);
  // The leading bits of z have an exact square, which the exponential needs.
  float head = leading_bits(z), square = head * head, n = floor(mad(square, -1.44269504, 0.5));
  float r = mad(head - z, head + z, mad(n, -ln2_low, mad(n, -ln2_high, -square)));
  float tail = scaled(t * sum * (small_expm1(r) + 1), int(n));
  return is_nan(x) ? x : x < 0 ? 2 - tail : tail;
}

float erf(float x) {
  float z = x * x;
  float tail = -1.0 / 42 + z * (1.0 / 216 + z * (-1.0 / 1320 + z * (1.0 / 9360)));
  float series = 1.12837917 * x * (1 + z * (-1.0 / 3 + z * (0.1 + z * tail)));
  return abs(x) < 0.5 ? series : copy_sign(1 - erfc(abs(x)), x);
}

// C's fmod, exact: long division of the mantissas.
float truncated_modulo(float x, float y) {
  if (!is_finite(x) || is_nan(y) || y == 0) return not_a_number();
  if (abs(x) < abs(y)) return x;
  int x_exponent = (asint(x) >> 23) & 0xff, y_exponent = (asint(y) >> 23) & 0xff;
  uint64_t divisor = (asuint(y) & 0x7fffff) | 0x800000;
  uint64_t rest = ((asuint(x) & 0x7fffff) | 0x800000) % divisor;
  for (int left = x_exponent - y_exponent; left > 0; left -= 32) {
    rest = (rest << min(left, 32)) % divisor;
  }
  return copy_sign(float(uint(rest)) * (1.0 / 8388608) * asfloat(y_exponent << 23), x);
}

float floor_modulo(float x, float y) {
  float rest = truncated_modulo(x, y);
  return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}
