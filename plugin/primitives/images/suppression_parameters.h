#pragma once

#include "shaders/types.h"

namespace tfdml {

struct SuppressionParameters {
  Divisor classes;
  int example_stride, class_stride, box_stride;
  uint boxes, picks;
  uint begin, end;  // The picks that this dispatch makes.
  uint refuses_ties;
  float most_overlap, least_score;
};

}  // namespace tfdml
