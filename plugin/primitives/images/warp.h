// Sampling images at places that other tensors give. Images are dense [batch, height, width,
// channels].
#pragma once

#include "primitives/images/images_parameters.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct Sampling {
  bool bilinear = true;
  float outside = 0;  // The value where there is no image.
};

// `transforms` is float32 [batch or 1, 8]: all but the last entry of each 3 × 3 matrix that takes
// an output's (x, y, 1) to the input's.
void project(Device& device, const Sampling& sampling, Border border, const View& images,
             const View& transforms, const View& output);

// Boxes to be cut from images.
struct Boxes {
  View edges;   // float32 [count, 4]: top, left, bottom and right, where 1 is the last pixel.
  View images;  // int32 [count]: which image each is in.
  Fault fault;  // For an edge that is not finite, or an image that is not there.
};

// The crops and their gradients are float32 [count, height, width, channels].
void crop(Device& device, const Sampling& sampling, const Boxes& boxes, const View& images,
          const View& crops);
void crop_edge_gradient(Device& device, const Boxes& boxes, const View& images,
                        const View& crop_gradient, const View& edge_gradient);
void crop_image_gradient(Device& device, const Sampling& sampling, const Boxes& boxes,
                         const View& crop_gradient, const View& image_gradient);

}  // namespace tfdml
