// Convolutions as products of strided views. Padding is written out beforehand, which costs one
// pass over the image and spares the product's inner loop all bounds checks.

#include "primitives/convolution/convolution.h"

#include <algorithm>
#include <optional>

#include "primitives/convolution/depthwise.h"
#include "primitives/convolution/phases.h"
#include "primitives/convolution/window_launch.h"
#include "primitives/directml/vendor.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm.h"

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

// Bounds the temporary, in floats.
constexpr int64_t kMostShares = 1 << 24;

int64_t shares_of_one_image(const Convolution& c) {
  return c.window.taps() * c.input.shape[4] * product(std::span(c.output.shape).subspan(1, 3));
}

// So few input channels would leave their gradient's tiles nearly empty. With the taps beside them
// they fill a tile, at the price of writing out each tap's share.
bool has_narrow_input(const Convolution& c) {
  int64_t channels = c.input.shape[4], filters = c.output.shape[4];
  return c.groups() == 1 && channels <= 8 && c.window.taps() > 1 && c.window.taps() <= 1024 &&
         channels * (filters + 96) < 32 * filters && shares_of_one_image(c) <= kMostShares;
}

// Zeroes `result` if no product contributes to it.
bool is_trivial(Device& device, const Convolution& c, const View& result) {
  bool trivial = c.input.empty() || c.filter.empty() || c.output.empty();
  if (trivial) fill(device, result);
  return trivial;
}

void output_by_gemm(Device& device, const Convolution& c, const Epilogue* epilogue) {
  Padded input = padded_input(device, c);
  Gemm problem{patches(input.view(), c.window, c.output, c.groups()),
               by_group(c.filter, c.groups()), by_group(c.output, c.groups()), 1, 4};
  gemm(device, problem, epilogue);
}

void filter_gradient_by_gemm(Device& device, const Convolution& c, const Epilogue* epilogue) {
  Padded input = padded_input(device, c);
  View transposed =
      patches(input.view(), c.window, c.output, c.groups()).permute({0, 5, 6, 7, 8, 1, 2, 3, 4});
  gemm(device, {transposed, by_group(c.output, c.groups()), by_group(c.filter, c.groups()), 1, 4},
       epilogue);
}

void input_gradient_by_shares(Device& device, const Convolution& c) {
  int64_t batch = c.input.shape[0], most_images = kMostShares / shares_of_one_image(c);
  for (int64_t first = 0; first < batch; first += most_images) {
    int64_t images = std::min(most_images, batch - first);
    View gradient = c.output.slice(0, first, images);
    std::optional<Scratch> reordered;
    if (!gradient.is_dense()) {
      gradient = reordered.emplace(converted(device, gradient, gradient.dtype));
    }
    Dims shape(c.filter.shape.begin(), c.filter.shape.end() - 1);
    shape.insert(shape.end(), gradient.shape.begin(), gradient.shape.end() - 1);
    Scratch shares(device, accumulator_of(c.input.dtype), shape);
    View by_pixel = gradient.fold(0, 4).select(0, 0);
    shape.resize(4);
    shape.push_back(by_pixel.shape[0]);
    gemm(device, {c.filter, by_pixel.permute({1, 0}), shares.reshape(shape), 0, 4});
    sum_windows(device, c.window, shares.permute({0, 1, 2, 4, 5, 6, 7, 3}),
                c.input.slice(0, first, images));
  }
}

void input_gradient_by_gemm(Device& device, const Convolution& c, const Epilogue* epilogue) {
  if (has_narrow_input(c)) {
    input_gradient_by_shares(device, c);
    return apply(device, epilogue);
  }
  std::vector<Phase> phases = prepare_phases(device, c.window, c.filter, c.input);
  Triple before{}, end{};
  for (const auto& [window, filter, target] : phases) {
    for (int i = 0; i < 3; ++i) {
      int64_t reach = target.shape[i + 1] + (window.size[i] - 1) * window.dilation[i];
      before[i] = std::max(before[i], window.padding[i]);
      end[i] = std::max(end[i], reach - window.padding[i]);
    }
  }
  Padded gradient(device, c.output, before, end);
  for (const auto& [window, filter, target] : phases) {
    View source = gradient.view();
    for (int i = 0; i < 3; ++i) {
      int64_t start = before[i] - window.padding[i];
      source = source.slice(i + 1, start, source.shape[i + 1] - start);
    }
    gemm(device,
         {patches(source, window, target, c.groups()),
          by_group(filter, c.groups()).permute({0, 1, 2, 3, 5, 4}), by_group(target, c.groups()), 1,
          4},
         target.elements() == c.input.elements() ? std::exchange(epilogue, nullptr) : nullptr);
  }
  apply(device, epilogue);
}

using Role = VendorKind::Role;

void run_as(Role role, Device& device, const Convolution& c, const Epilogue* epilogue) {
  auto first = role == Role::kInputGradient ? &Convolution::output : &Convolution::input;
  auto second = role == Role::kFilterGradient ? &Convolution::output : &Convolution::filter;
  auto result = role == Role::kConvolution     ? &Convolution::output
                : role == Role::kInputGradient ? &Convolution::input
                                               : &Convolution::filter;
  auto on = [&](const Operands& operands) {
    Convolution changed{c.window};
    changed.*first = operands.a;
    changed.*second = operands.b;
    changed.*result = operands.out;
    return changed;
  };
  auto for_vendor = [&](const Operands& each) {
    return VendorProblem::of_convolution(role, on(each));
  };
  auto by_shaders = [&](const Operands& each) {
    if (role == Role::kConvolution) return output_by_gemm(device, on(each), each.epilogue);
    if (role == Role::kInputGradient)
      return input_gradient_by_gemm(device, on(each), each.epilogue);
    filter_gradient_by_gemm(device, on(each), each.epilogue);
  };
  run_faster(device, {c.*first, c.*second, c.*result, epilogue}, {for_vendor, by_shaders});
}

}  // namespace

void convolve(Device& device, const Convolution& c, const Epilogue* epilogue) {
  if (!is_trivial(device, c, c.output)) {
    if (!is_depthwise(c)) return run_as(Role::kConvolution, device, c, epilogue);
    depthwise_output(device, c);
  }
  apply(device, epilogue);
}

void convolve_filter_gradient(Device& device, const Convolution& c, const Epilogue* epilogue) {
  if (!is_trivial(device, c, c.filter)) {
    if (!is_depthwise(c)) return run_as(Role::kFilterGradient, device, c, epilogue);
    WindowLaunch(device, c.window, c.input, c.output, &c.filter).filter_gradient();
  }
  apply(device, epilogue);
}

void convolve_input_gradient(Device& device, const Convolution& c, const Epilogue* epilogue) {
  if (!is_trivial(device, c, c.input)) {
    if (!is_depthwise(c)) return run_as(Role::kInputGradient, device, c, epilogue);
    depthwise_input_gradient(device, c);
  }
  apply(device, epilogue);
}

}  // namespace tfdml
