// What pooling and a depthwise filter's gradient share in starting shaders/window_*.slang.
#pragma once

#include "primitives/launch.h"
#include "primitives/window.h"

namespace tfdml {

class WindowLaunch {
 public:
  // `weights` is the filter, or the winners of a max pool; it may be null.
  WindowLaunch(Device& device, const Window& window, const View& input, const View& output,
               const View* weights);

  void forward(const char* mode);
  void backward(const char* mode);
  void filter_gradient();

 private:
  // These mirror shaders/window.slang.
  struct Image {
    int32_t size[3], batch_stride, strides[3], channel_stride;
  };
  struct Parameters {
    Image input, output;
    Divisor channel_groups, extent[3], window[3], stride[3], dilation[3], multiplier, tap_strips;
    int32_t padding[3], threads, output_channels, pixels, chunk_pixels;
  };

  static Image describe(const View& image);
  void run(const char* file, const char* mode, const View& domain, int64_t elements, int64_t steps,
           std::initializer_list<Binding> bindings);

  Device& device_;
  const View& input_;
  const View& output_;
  const View& weights_;
  int64_t taps_;
  int64_t lanes_;
  Parameters parameters_{};
};

}  // namespace tfdml
