#include "primitives/pooling.h"

#include "primitives/copy.h"
#include "primitives/window_launch.h"

namespace tfdml {
namespace {

void pool(Device& device, const char* mode, const Window& window, const View& input,
          const View& output) {
  if (output.empty()) return;
  require(!input.empty());
  WindowLaunch(device, window, input, output, nullptr).forward(mode);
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
  Scratch storage(device, DType::kFloat32, output_gradient.shape);
  View winners{storage.address, storage.dtype, storage.shape, output_gradient.strides};
  pool(device, "winner", window, input, winners);
  WindowLaunch(device, window, input_gradient, output_gradient, &winners).backward("maximum");
}

void average_pool_gradient(Device& device, const Window& window, const View& output_gradient,
                           const View& input_gradient) {
  if (input_gradient.empty() || output_gradient.empty()) return fill(device, input_gradient);
  WindowLaunch(device, window, input_gradient, output_gradient, nullptr).backward("average");
}

}  // namespace tfdml
