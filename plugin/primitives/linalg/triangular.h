// Triangular solves, and the update that blocked factorisations share with them. Views have any
// batch axes, the same for all, and then the two of a matrix.
#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

View submatrices(const View& matrices, int64_t row, int64_t rows, int64_t column, int64_t columns);

// Where a recursion cuts `size`: near its middle, after whole blocks.
inline int64_t first_half(int64_t size, int64_t block) { return ceil_div(size, 2 * block) * block; }

// c -= a × b.
void subtract_product(Device& device, const View& a, const View& b, const View& c);

// The part of a square matrix that counts. The rest is never read.
enum class Triangle { kLower, kUnitLower, kUpper };

// Replaces `sides` with x, where factor × x = sides.
void solve_triangular(Device& device, Triangle triangle, const View& factor, const View& sides);

}  // namespace tfdml
