#include "primitives/convolution/pooling.h"

#include "primitives/convolution/window_launch.h"
#include "primitives/convolution/window_parameters.h"
#include "primitives/movement/copy.h"

namespace tfdml {
namespace {

void pool(Device& device, const char* mode, const Window& window, const View& input,
          const View& output) {
  if (output.empty()) return;
  require(!input.empty());
  WindowLaunch(device, window, input, output, nullptr).forward(mode);
}

// Starts primitives/convolution/pool_choice.slang.
void choose(Device& device, const char* mode, const Window& window, const View& input,
            const View& output, const Binding& third, int64_t indexed_batch = 0) {
  require(narrow(input.elements()) > 0 && window.taps() <= kMostWindowTaps);
  auto spatial = [](const int64_t* first) { return int4{first[0], first[1], first[2]}; };
  auto strides = [&](const View& image) {
    int4 result = spatial(&image.strides[1]);
    result[3] = narrow(image.strides[4]);
    return result;
  };
  PoolChoiceParameters parameters{output.shape[4],
                                  {output.shape[1], output.shape[2], output.shape[3]},
                                  spatial(&input.shape[1]),
                                  spatial(window.size.data()),
                                  spatial(window.stride.data()),
                                  spatial(window.padding.data()),
                                  strides(input),
                                  strides(output),
                                  narrow(input.strides[0]),
                                  narrow(output.strides[0]),
                                  narrow(indexed_batch),
                                  output.elements()};
  launch(device, shader({"pool_choice", mode, name_of(input.dtype)}),
         {reads(input), writes(output), third}, parameters, parameters.threads,
         output.elements() * (window.taps() + 2) * 8);
}

}  // namespace

void max_pool(Device& device, const Window& window, const View& input, const View& output) {
  pool(device, "maximum", window, input, output);
}

void average_pool(Device& device, const Window& window, const View& input, const View& output) {
  pool(device, "average", window, input, output);
}

void max_pool_gradient(Device& device, const Window& window, const View& input,
                       const View& output_gradient, const View& input_gradient) {
  if (input.empty() || output_gradient.empty()) return fill(device, input_gradient);
  Scratch storage(device, accumulator_of(input.dtype), output_gradient.shape);
  View winners{storage.address, storage.dtype, storage.shape, output_gradient.strides};
  pool(device, "winner", window, input, winners);
  WindowLaunch(device, window, input_gradient, output_gradient, &winners).backward("maximum");
}

void average_pool_gradient(Device& device, const Window& window, const View& output_gradient,
                           const View& input_gradient) {
  if (input_gradient.empty() || output_gradient.empty()) return fill(device, input_gradient);
  WindowLaunch(device, window, input_gradient, output_gradient, nullptr).backward("average");
}

void max_pool_with_indices(Device& device, const Window& window, const View& input,
                           bool across_batch, const View& output, const View& indices) {
  if (output.empty()) return;
  choose(device, "argmax", window, input, output, writes(indices),
         across_batch ? input.strides[0] : 0);
}

void pool_as_chosen(Device& device, const Window& window, const View& input, const View& others,
                    const View& output) {
  if (!output.empty()) choose(device, "others", window, input, output, reads(others));
}

}  // namespace tfdml
