// Sampling images at places that other tensors give. Images are dense [batch, height, width,
// channels].
#pragma once

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// What lies beyond an image's edge. The order is that of shaders/project.slang.
enum class Border { kConstant, kNearest, kReflect, kWrap };

struct Sampling {
  bool bilinear = true;
  float outside = 0;  // The value where there is no image.
};

// `transforms` is float32 [batch or 1, 8]: all but the last entry of each 3 × 3 matrix that takes
// an output's (x, y, 1) to the input's.
void project(Device& device, const Sampling& sampling, Border border, const View& images,
             const View& transforms, const View& output);

}  // namespace tfdml
