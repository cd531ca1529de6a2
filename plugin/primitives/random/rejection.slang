// One gamma or Poisson sample a thread, from the blocks of the stream that the CPU sets aside for it.
// Variants: T, and GAMMA.

import double_functions;
import doubles;
import philox;
import special;

#include "primitives/random/random_parameters.h"

PARAMETERS(RejectionParameters);
TENSOR(0, Bits64, key)
TENSOR(1, Bits64, counter)
TENSOR(2, T, settings)  // Shapes, or rates.
TENSOR(3, T, target)    // [samples, settings]

typealias V = T.Value;
#if DOUBLE
#define NUMBER(x) x##l
#else
#define NUMBER(x) x
#endif

// Each try succeeds nine times in ten, so only a NaN meets this.
static const uint kMostTries = 200;

// The CPU draws doubles, whatever the type.
V unit_interval(uint2 bits) {
#if DOUBLE
  return asdouble(bits.y, 0x3ff00000 | (bits.x & 0xfffff)) - 1;
#else
  return min((float(bits.x & 0xfffff) + float(bits.y) * 2.3283064e-10) * 9.5367432e-7, 0.99999994);
#endif
}

// A block's numbers are used from its last to its first.
struct Uniforms {
  uint4 bits;
  uint left;

  [mutating] V next(inout Philox generator) {
    if (left == 0) {
      bits = generator.next();
      left = 2;
    }
    left--;
    bits = bits.zwxy;
    return unit_interval(bits.xy);
  }
};

#if GAMMA
// Marsaglia and Tsang (2000). A shape below 1 is raised by 1, and the sample scaled back.
V draw(inout Philox generator, V shape) {
  Uniforms uniforms = {0, 0};
  if (shape == 1) return -log1p(-uniforms.next(generator));
  V d = shape + divide(V(shape < 1 ? 2 : -1), V(3)), c = divide(V(1), 3 * square_root(d));
  V spare = 0, result = V(not_a_number());
  for (uint tries = 0; tries < kMostTries; tries++) {
    V x = spare;
    if (tries % 2 == 0) {
      uint4 bits = generator.next();
      V radius = square_root(-2 * logarithm(maximum(unit_interval(bits.xy), NUMBER(1e-7))));
      V angle = NUMBER(6.283185307179586) * unit_interval(bits.zw);
      spare = radius * sine(angle);
      x = radius * cosine(angle);
    }
    V root = 1 + c * x, v = root * root * root;
    if (root <= 0) continue;
    V u = uniforms.next(generator), square = x * x;
    // 1 - v + log(v), whose terms nearly cancel for a large shape.
    V excess = 3 * (log1p(c * x) - c * x) - c * c * square * (3 + c * x);
    if (u < 1 - NUMBER(0.0331) * square * square || logarithm(u) < square / 2 + d * excess) {
      result = d * v;
      break;
    }
  }
  if (shape < 1) result *= power(uniforms.next(generator), divide(V(1), shape));
  return result;
}

#else
// Knuth's product of uniforms for a small rate, and otherwise Hörmann's transformed rejection (1993).
V draw(inout Philox generator, V rate) {
  Uniforms uniforms = {0, 0};
  if (rate < 10) {
    V least = exponential(-rate), product = uniforms.next(generator);
    uint count = 0;
    for (; product > least && count < kMostTries; count++) product *= uniforms.next(generator);
    return V(count);
  }
  V b = NUMBER(0.931) + NUMBER(2.53) * square_root(rate), a = NUMBER(0.02483) * b - NUMBER(0.059);
  V scale = NUMBER(1.1239) + divide(NUMBER(1.1328), b - NUMBER(3.4));
  V squeeze = NUMBER(0.9277) - divide(NUMBER(3.6224), b - 2), result = rate;
  for (uint tries = 0; tries < kMostTries && is_finite(rate); tries++) {
    V u = uniforms.next(generator) - NUMBER(0.5), v = uniforms.next(generator);
    V edge = NUMBER(0.5) - abs(u), k = round_down((divide(2 * a, edge) + b) * u + rate + NUMBER(0.43));
    bool is_kept = edge >= NUMBER(0.07) && v <= squeeze;
    if (!is_kept && k >= 0 && is_finite(k) && !(edge < NUMBER(0.013) && v > edge)) {
      V height = logarithm(divide(v * scale, divide(a, edge * edge) + b));
      is_kept = height <= -rate + k * logarithm(rate) - log_gamma(k + 1);
    }
    if (is_kept) {
      result = k;
      break;
    }
  }
  return result;
}
#endif

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), sample = thread;
  if (thread >= p.samples * p.settings.value) return;
  uint setting = p.settings.take(sample);
  Philox generator = {key().load(0), uint4(counter().load(0), counter().load(1))};
  generator.skip(uint64_t(setting * p.samples + sample) * 256);
  target().store(int(thread), draw(generator, settings().load(int(setting))));
}
