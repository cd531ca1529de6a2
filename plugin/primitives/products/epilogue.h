// What follows a product or a convolution: a bias along the last axis, then a clamp.
#pragma once

#include <limits>
#include <optional>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct Epilogue {
  std::optional<View> bias;  // Without it there is no epilogue.
  float floor = -std::numeric_limits<float>::infinity();
  float ceiling = std::numeric_limits<float>::infinity();

  // In a dispatch of its own, where the shader that made `result` could not.
  void apply(Device& device, const View& result) const;
};

}  // namespace tfdml
