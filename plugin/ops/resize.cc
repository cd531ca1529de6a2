// Nearest, bilinear and bicubic resizing, and their gradients.
#include <cmath>

#include "ops/kernel.h"
#include "primitives/resample.h"

namespace tfdml::ops {
namespace {

// Beyond this a float cannot tell pixels apart.
constexpr int64_t kLongestSide = 1 << 24;

// The cubic convolution kernel of Keys (1981), at a distance of up to 2.
float cubic(double distance, double a) {
  double d = distance;
  return static_cast<float>(d <= 1 ? 1 + d * d * ((a + 2) * d - a - 3)
                                   : a * (d - 1) * (d - 2) * (d - 2));
}

class Resizer {
 public:
  explicit Resizer(const Context& context)
      : blend(context.op().starts_with("ResizeNearest")    ? Blend::kNearest
              : context.op().starts_with("ResizeBilinear") ? Blend::kLinear
                                                           : Blend::kWeighted),
        corners_(context.attributes.flag("align_corners")),
        centres_(context.attributes.flag("half_pixel_centers")) {
    require(!(corners_ && centres_));
  }

  Taps taps(int64_t from, int64_t to) const {
    require(from > 0 && to > 0 && from < kLongestSide && to < kLongestSide);
    int64_t inset = corners_ && from > 1 && to > 1;
    float scale = static_cast<float>(from - inset) / static_cast<float>(to - inset);
    float half = centres_ ? 0.5f : 0;
    Taps result;
    auto add = [&](float source, float weight) {
      result.add(std::clamp<int64_t>(static_cast<int64_t>(source), 0, from - 1), weight);
    };
    for (int64_t i = 0; i < to; ++i, result.finish_output()) {
      float scaled = (static_cast<float>(i) + half) * scale;
      float at = scaled - half, below = std::floor(at);
      if (blend == Blend::kNearest) {
        add(corners_ ? std::round(scaled) : std::floor(scaled), 1);
      } else if (blend == Blend::kLinear) {
        add(below, 1 - (at - below));
        add(std::ceil(at), at - below);
      } else {
        std::array weights = cubic_weights(at, from);
        for (int tap = 0; tap < 4; ++tap) add(below + static_cast<float>(tap - 1), weights[tap]);
      }
    }
    return result;
  }

  const Blend blend;

 private:
  // The CPU rounds positions to 1/1024 of a pixel. With half-pixel centres it leaves out the taps
  // beyond the edge, and otherwise repeats the edge.
  std::array<float, 4> cubic_weights(float at, int64_t size) const {
    float below = std::floor(at), fraction = std::rint((at - below) * 1024) / 1024, total = 0;
    std::array<float, 4> weights{};
    for (int tap = 0; tap < 4; ++tap) {
      int64_t source = static_cast<int64_t>(below) + tap - 1;
      if (centres_ && (source < 0 || source >= size)) continue;
      total += weights[tap] = cubic(std::abs(tap - 1.0 - fraction), centres_ ? -0.5 : -0.75);
    }
    for (float& weight : weights) weight /= centres_ ? total : 1;
    return weights;
  }

  bool corners_, centres_;
};

Dims with_size(Dims shape, const Dims& size) {
  require(shape.size() == 4 && size.size() == 2 && shape[3] > 0);
  std::ranges::copy(size, shape.begin() + 1);
  return shape;
}

}  // namespace

void resize(Context& context) {
  Resizer resizer(context);
  View input = context.input(0);
  Dims shape = with_size(input.shape, context.vector(1));
  Taps rows = resizer.taps(input.shape[1], shape[1]),
       columns = resizer.taps(input.shape[2], shape[2]);
  View output = context.output(0, shape);
  if (resizer.blend == Blend::kLinear && shape == input.shape) {
    return tfdml::cast(context.device, input, output);
  }
  std::optional<Scratch> floats;
  if (resizer.blend == Blend::kWeighted && input.dtype == DType::kUint8) {
    input = floats.emplace(converted(context.device, input, DType::kFloat32));
  }
  resample(context.device, resizer.blend, rows, columns, input, output);
}

void resize_gradient(Context& context) {
  Resizer resizer(context);
  const View& gradient = context.input(0);
  // The second input is the original's size or, for the smooth kinds, the original itself.
  bool sized = resizer.blend == Blend::kNearest;
  require(sized || context.rank(1) == 4);
  Dims shape = with_size(
      gradient.shape, sized ? context.vector(1) : Dims{context.shape(1)[1], context.shape(1)[2]});
  auto taps = [&](int axis) {
    return resizer.taps(shape[axis], gradient.shape[axis]).transposed(shape[axis]);
  };
  Taps rows = taps(1), columns = taps(2);
  resample(context.device, Blend::kWeighted, rows, columns, gradient, context.output(0, shape));
}

}  // namespace tfdml::ops
