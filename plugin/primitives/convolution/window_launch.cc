#include "primitives/convolution/window_launch.h"

#include <algorithm>

#include "primitives/reductions/reduce.h"
#include "primitives/scratch.h"

namespace tfdml {

WindowLaunch::WindowLaunch(Device& device, const Window& window, const View& input,
                           const View& output, const View* weights)
    : device_(device),
      input_(input),
      output_(output),
      weights_(weights ? *weights : input),
      taps_(window.taps()) {
  require(taps_ <= kMostWindowTaps);
  bool quads = is_shader_float(input.dtype) && input.shape[4] == output.shape[4] &&
               reads_as_quads(input, 4) && reads_as_quads(output, 4) && reads_as_quads(weights_, 4);
  lanes_ = quads ? 4 : 1;
  parameters_.input = describe(input);
  parameters_.output = describe(output);
  for (int i = 0; i < 3; ++i) {
    parameters_.window[i] = window.size[i];
    parameters_.stride[i] = window.stride[i];
    parameters_.dilation[i] = window.dilation[i];
    parameters_.padding[i] = narrow(window.padding[i]);
    // The furthest that any coordinate reaches.
    narrow(output.shape[i + 1] * window.stride[i] + (window.size[i] + 2) * window.dilation[i] +
           window.padding[i] + input.shape[i + 1]);
  }
  parameters_.multiplier = output.shape[4] / input.shape[4];
  parameters_.output_channels = output.shape[4];
}

WindowImage WindowLaunch::describe(const View& image) {
  const Dims &size = image.shape, &strides = image.strides;
  return {{size[1], size[2], size[3]},
          {strides[1], strides[2], strides[3]},
          narrow(strides[0]),
          narrow(strides[4])};
}

void WindowLaunch::run(const char* file, const char* mode, const View& domain, int64_t elements,
                       int64_t steps, std::initializer_list<Binding> bindings) {
  parameters_.channel_groups = domain.shape[4] / lanes_;
  for (int i = 0; i < 3; ++i) parameters_.extent[i] = domain.shape[i + 1];
  parameters_.threads = elements / lanes_;
  launch(device_, shader({"window", file, mode, name_of(input_.dtype), lanes_ == 4 ? "4" : "1"}),
         bindings, parameters_, parameters_.threads, elements * (steps + 2) * 8);
}

void WindowLaunch::forward(const char* mode) {
  run("forward", mode, output_, output_.elements(), taps_, {reads(input_), writes(output_)});
}

void WindowLaunch::backward(const char* mode) {
  int64_t steps = ceil_div(taps_ * output_.elements(), input_.elements());
  run("backward", mode, input_, input_.elements(), steps,
      {reads(output_), writes(input_), reads(weights_)});
}

void WindowLaunch::filter_gradient() {
  int64_t pixels = output_.elements() / output_.shape[4];
  int64_t tap_strips = ceil_div(weights_.shape[2], kFilterGradientStrip);
  int64_t strips = weights_.elements() / weights_.shape[2] * tap_strips;
  int64_t chunk_pixels = std::clamp<int64_t>(pixels * strips >> 18, 32, 2048);
  parameters_.tap_strips = tap_strips;
  parameters_.pixels = pixels;
  parameters_.chunk_pixels = chunk_pixels;
  Scratch partial_sums(device_, accumulator_of(input_.dtype),
                       {ceil_div(pixels, chunk_pixels), weights_.elements()});
  run("filter_gradient", "depthwise", output_, partial_sums.shape[0] * strips,
      chunk_pixels * kFilterGradientStrip, {reads(input_), reads(output_), writes(partial_sums)});
  reduce_axis(device_, Reducer::kSum, partial_sums, 0, weights_);
}

}  // namespace tfdml
