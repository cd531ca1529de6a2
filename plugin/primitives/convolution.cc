// Convolutions as products of strided views. Padding is written out beforehand, which costs one
// pass over the image and spares the product's inner loop all bounds checks.

#include "primitives/convolution.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "primitives/copy.h"
#include "primitives/gemm.h"
#include "primitives/vendor.h"
#include "primitives/window_launch.h"

namespace tfdml {
namespace {

// An image with zeros round it, as far as they are needed.
class Padded {
 public:
  // Pixels from `-before` up to `end` can be addressed, counting from the first of them.
  Padded(Device& device, const View& image, const Triple& before, const Triple& end)
      : view_(image) {
    Dims shape = image.shape;
    for (int i = 0; i < 3; ++i) shape[i + 1] = before[i] + std::max(end[i], shape[i + 1]);
    if (shape == image.shape) return;
    view_ = storage_.emplace(device, image.dtype, shape);
    pad(device, image, view_, {0, before[0], before[1], before[2], 0});
  }
  const View& view() const { return view_; }

 private:
  std::optional<Scratch> storage_;
  View view_;
};

// Moves the groups of an image's or a filter's last axis to the front.
View by_group(const View& view, int64_t groups) {
  return view.split(4, groups).permute({4, 0, 1, 2, 3, 5});
}

// [group, batch, 3 pixel axes, 3 tap axes, channel], where the window starts at the first pixel.
View patches(const View& image, const Window& window, const View& output, int64_t groups) {
  View grouped = by_group(image, groups);
  View result = grouped.unsqueeze(5).unsqueeze(5).unsqueeze(5);
  for (int i = 0; i < 3; ++i) {
    result.shape[2 + i] = output.shape[1 + i];
    result.shape[5 + i] = window.size[i];
    result.strides[2 + i] = grouped.strides[2 + i] * window.stride[i];
    result.strides[5 + i] = grouped.strides[2 + i] * window.dilation[i];
  }
  return result;
}

Padded padded_input(Device& device, const Convolution& c) {
  const Window& w = c.window;
  Triple end;
  for (int i = 0; i < 3; ++i) {
    end[i] = (c.output.shape[i + 1] - 1) * w.stride[i] + (w.size[i] - 1) * w.dilation[i] + 1 -
             w.padding[i];
  }
  return Padded(device, c.input, w.padding, end);
}

// With few channels to a group, a product's tiles would be nearly empty.
bool is_depthwise(const Convolution& c) {
  return c.filter.shape[3] == 1 && c.groups() > 1 && c.output.shape[4] < 32 * c.groups() &&
         c.window.taps() <= 1024 && c.filter.is_dense();
}

WindowLaunch depthwise(Device& device, const Convolution& c) {
  return WindowLaunch(device, c.window, c.input, c.output, &c.filter);
}

// Zeroes `result` if no product contributes to it.
bool is_trivial(Device& device, const Convolution& c, const View& result) {
  bool trivial = c.input.empty() || c.filter.empty() || c.output.empty();
  if (trivial) fill(device, result);
  return trivial;
}

// Along one axis, the input pixels `first`, `first + stride` ... all meet the same few taps, so
// their gradient is a convolution of stride 1, and no time goes on the zeros between outputs.
struct Phase {
  int64_t first, pixels;
  int64_t last_tap, taps, tap_step;
  int64_t source, source_step;  // The output that the first pixel meets at the last tap.
};

std::vector<Phase> phases(const Convolution& c, int axis) {
  int64_t stride = c.window.stride[axis], dilation = c.window.dilation[axis];
  int64_t size = c.input.shape[axis + 1], common = std::gcd(stride, dilation);
  std::vector<Phase> result;
  for (int64_t tap = 0; tap < std::min(c.window.size[axis], stride / common); ++tap) {
    int64_t first = ((tap * dilation - c.window.padding[axis]) % stride + stride) % stride;
    if (first >= size) continue;
    int64_t taps = ceil_div(c.window.size[axis] - tap, stride / common);
    int64_t last_tap = tap + (taps - 1) * (stride / common);
    result.push_back({first, ceil_div(size - first, stride), last_tap, taps, stride / common,
                      (first + c.window.padding[axis] - last_tap * dilation) / stride,
                      dilation / common});
  }
  return result;
}

void output_by_gemm(Device& device, const Convolution& c, const Epilogue& epilogue) {
  Padded input = padded_input(device, c);
  Gemm problem{patches(input.view(), c.window, c.output, c.groups()),
               by_group(c.filter, c.groups()), by_group(c.output, c.groups()), 1, 4};
  if (c.groups() == 1) return gemm(device, problem, epilogue);
  gemm(device, problem);
  epilogue.apply(device, c.output);
}

void filter_gradient_by_gemm(Device& device, const Convolution& c) {
  Padded input = padded_input(device, c);
  View transposed =
      patches(input.view(), c.window, c.output, c.groups()).permute({0, 5, 6, 7, 8, 1, 2, 3, 4});
  gemm(device, {transposed, by_group(c.output, c.groups()), by_group(c.filter, c.groups()), 1, 4});
}

void input_gradient_by_gemm(Device& device, const Convolution& c) {
  std::vector<Phase> axes[] = {phases(c, 0), phases(c, 1), phases(c, 2)};
  Triple before{}, end{};
  bool covered = true;
  for (int i = 0; i < 3; ++i) {
    for (const Phase& phase : axes[i]) {
      before[i] = std::max(before[i], -phase.source);
      end[i] = std::max(end[i], phase.source + phase.pixels + (phase.taps - 1) * phase.source_step);
    }
    covered &= std::ssize(axes[i]) == std::min(c.window.stride[i], c.input.shape[i + 1]);
  }
  if (!covered) fill(device, c.input);
  Padded gradient(device, c.output, before, end);

  auto run = [&](const std::array<Phase, 3>& phase) {
    View source = gradient.view(), filter = c.filter, target = c.input;
    Window window;
    for (int i = 0; i < 3; ++i) {
      int64_t start = phase[i].source + before[i];
      source = source.slice(i + 1, start, source.shape[i + 1] - start);
      filter = filter.slice(i, phase[i].last_tap, phase[i].taps, -phase[i].tap_step);
      target = target.slice(i + 1, phase[i].first, phase[i].pixels, c.window.stride[i]);
      window.size[i] = phase[i].taps;
      window.dilation[i] = phase[i].source_step;
    }
    gemm(device, {patches(source, window, target, c.groups()),
                  by_group(filter, c.groups()).permute({0, 1, 2, 3, 5, 4}),
                  by_group(target, c.groups()), 1, 4});
  };
  for (const Phase& depth : axes[0]) {
    for (const Phase& height : axes[1]) {
      for (const Phase& width : axes[2]) run({depth, height, width});
    }
  }
}

}  // namespace

using Role = VendorKind::Role;

void convolve(Device& device, const Convolution& c, const Epilogue& epilogue) {
  if (is_trivial(device, c, c.output)) return epilogue.apply(device, c.output);
  if (is_depthwise(c)) {
    depthwise(device, c).forward("depthwise");
    return epilogue.apply(device, c.output);
  }
  if (vendor_convolve(device, Role::kConvolution, c,
                      [&] { output_by_gemm(device, c, epilogue); })) {
    epilogue.apply(device, c.output);
  }
}

void convolve_filter_gradient(Device& device, const Convolution& c) {
  if (is_trivial(device, c, c.filter)) return;
  if (is_depthwise(c)) return depthwise(device, c).filter_gradient();
  vendor_convolve(device, Role::kFilterGradient, c, [&] { filter_gradient_by_gemm(device, c); });
}

void convolve_input_gradient(Device& device, const Convolution& c) {
  if (is_trivial(device, c, c.input)) return;
  if (is_depthwise(c)) return depthwise(device, c).backward("depthwise");
  vendor_convolve(device, Role::kInputGradient, c, [&] { input_gradient_by_gemm(device, c); });
}

}  // namespace tfdml
