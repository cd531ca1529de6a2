// Resizing and warping images.
#pragma once

#include "shaders/types.h"

namespace tfdml {

struct ResampleParameters {
  Divisor channel_groups, width, height;
  int batch_stride, row_stride, channels, lanes;
  uint threads, column_table;
};

// What lies beyond an image's edge.
enum class Border : uint32_t { kConstant, kNearest, kReflect, kWrap };

struct WarpParameters {
  Divisor channels, width, height;  // Of the samples.
  int images, image_height, image_width;
  uint threads, bilinear;
  float outside;
  Border border;
  int transform_stride;
};

}  // namespace tfdml
