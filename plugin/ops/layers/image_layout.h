// Reads the attributes that convolutions and pooling share.
#pragma once

#include "primitives/convolution/window.h"
#include "tf/kernel/context.h"

namespace tfdml::ops {

// How an op lays out its images, which the primitives see as [batch, depth, height, width,
// channel].
class ImageLayout {
 public:
  // `rank` is that of the op's images: 4 or 5.
  ImageLayout(const Context& context, int rank);

  View image(const View& tensor) const;
  // The spatial part of a list such as `strides`. Its other two entries must be 1.
  Triple spatial(const Dims& list) const;

  // Sets the padding of a window whose other fields are set. Returns the shape of the op's output.
  Dims place(Window& window, const View& image, int64_t channels) const;

 private:
  int first_spatial_axis() const { return channels_first_ ? 2 : 1; }

  const Attributes& attributes_;
  int rank_;
  bool channels_first_;
};

}  // namespace tfdml::ops
