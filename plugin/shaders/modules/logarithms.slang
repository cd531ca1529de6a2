// Arithmetic on numbers that are kept as their logarithms.

import math;

float log_add(float a, float b) {
  float high = maximum(a, b);
  return is_finite(high) ? high + log1p(exponential(min(a, b) - high)) : high;
}
