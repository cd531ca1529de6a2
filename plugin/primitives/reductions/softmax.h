// Softmax along the rows of a matrix.
#pragma once

#include "primitives/scratch.h"

namespace tfdml {

// Of each row, as a column: its largest value, and the wide sum of exp(x - peak).
struct Normalizer {
  Scratch peak, total;

  Normalizer(Device& device, const View& rows);
};

// The views are dense, of one shape and dtype, and may be the same.
void softmax(Device& device, const View& rows, bool logarithmic, const View& output);

}  // namespace tfdml
