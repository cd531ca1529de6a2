#pragma once

#include "primitives/convolution/window.h"
#include "primitives/products/epilogue.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// output = input ⋆ filter. The filter is [depth, height, width, in channels ÷ groups, out
// channels].
struct Convolution {
  Window window;
  View input;
  View filter;
  View output;

  int64_t groups() const { return input.shape[4] / filter.shape[3]; }
};

// Each writes the view that it is named for, and reads the other two. For the gradients, `output`
// holds the gradient of the output.
void convolve(Device& device, const Convolution& convolution, const Epilogue* epilogue = nullptr);
void convolve_input_gradient(Device& device, const Convolution& convolution,
                             const Epilogue* epilogue = nullptr);
void convolve_filter_gradient(Device& device, const Convolution& convolution,
                              const Epilogue* epilogue = nullptr);

}  // namespace tfdml
