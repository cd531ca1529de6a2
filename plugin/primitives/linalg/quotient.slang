// Division for eliminations, where a singular matrix shows only if equal rows cancel exactly.
#pragma once

#ifdef FLOAT64
double quotient(double x, double y) { return divide(x, y); }
#else
// A GPU's division may be an ulp off even for x / x. An exact residual puts that right.
float quotient(float x, float y) {
  float rough = divide(x, y), head = leading_bits(rough), y_head = leading_bits(y);
  float tail = rough - head, y_tail = y - y_head;
  float residual = (((x - head * y_head) - head * y_tail) - tail * y_head) - tail * y_tail;
  return is_finite(residual) && abs(x) > 1e-25 ? rough + divide(residual, y) : rough;
}
#endif
