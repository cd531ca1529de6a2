#pragma once

#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

enum class Reducer { kSum, kProduct, kMax, kMin, kAll, kAny, kSumOfSquares, kNorm };

// Reduces the marked axes of `input` and divides by `divisor`. `output` is dense, and has the
// input's dtype or, for floats, the other width. Partial results are wide, in a fixed order.
void reduce(Device& device, Reducer reducer, const View& input, const std::vector<bool>& axes,
            const View& output, int64_t divisor = 1);

inline void reduce_axis(Device& device, Reducer reducer, const View& input, int axis,
                        const View& output, int64_t divisor = 1) {
  std::vector<bool> axes(input.rank());
  axes.at(axis) = true;
  reduce(device, reducer, input, axes, output, divisor);
}

// For each row of a matrix, the wide sum of exp(x - peak), where `peaks` has one a row.
void sum_exponentials(Device& device, const View& rows, const View& peaks, const View& sums);

// The position along `axis` of the first largest (kMax) or smallest (kMin) element of a dense view.
void arg_reduce(Device& device, Reducer reducer, const View& input, int axis, const View& output);

}  // namespace tfdml
