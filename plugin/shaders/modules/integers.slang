// Division of integers. It is done unsigned, since the sign of a remainder and the overflow of a
// quotient are left to the driver. A formula reports a divisor of zero itself.

#define DIVISIONS(V, Unsigned)                                                    \
  V truncated_divide(V x, V y) {                                                  \
    V quotient = V(Unsigned(abs(x)) / Unsigned(y == 0 ? 1 : abs(y)));             \
    return (x < 0) != (y < 0) ? -quotient : quotient;                             \
  }                                                                               \
  V truncated_modulo(V x, V y) { return x - truncated_divide(x, y) * y; }         \
  V floor_divide(V x, V y) {                                                      \
    V quotient = truncated_divide(x, y);                                          \
    return quotient * y != x && (x < 0) != (y < 0) ? quotient - 1 : quotient;     \
  }                                                                               \
  V floor_modulo(V x, V y) { return x - floor_divide(x, y) * y; }

DIVISIONS(int, uint)
DIVISIONS(int64_t, uint64_t)
