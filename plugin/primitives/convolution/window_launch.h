// What pooling and a depthwise filter's gradient share in starting shaders/window_*.slang.
#pragma once

#include "primitives/convolution/window.h"
#include "primitives/convolution/window_parameters.h"
#include "primitives/launch.h"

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
  static WindowImage describe(const View& image);
  void run(const char* file, const char* mode, const View& domain, int64_t elements, int64_t steps,
           std::initializer_list<Binding> bindings);

  Device& device_;
  const View& input_;
  const View& output_;
  const View& weights_;
  int64_t taps_;
  int64_t lanes_;
  WindowParameters parameters_{};
};

}  // namespace tfdml
