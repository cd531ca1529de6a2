// Every kind of resizing, and the gradients.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "ops/kernel.h"
#include "primitives/images/resample.h"

namespace tfdml::ops {
namespace {

// Beyond this a float cannot tell pixels apart.
constexpr int64_t kLongestSide = 1 << 23;

// The cubic convolution kernel of Keys (1981), at a distance of up to 2.
float cubic(double distance, double a) {
  double d = distance;
  return static_cast<float>(d <= 1 ? 1 + d * d * ((a + 2) * d - a - 3)
                                   : a * (d - 1) * (d - 2) * (d - 2));
}

// The filters of ScaleAndTranslate, as functions of distance.
struct Filter {
  std::string_view name;
  float radius;
  double (*weight)(double);
};

template <int kRadius>
double lanczos(double d) {
  double angle = std::numbers::pi * d;
  return d <= 1e-3 ? 1 : kRadius * std::sin(angle) * std::sin(angle / kRadius) / (angle * angle);
}

// Mitchell and Netravali (1988), with B = C = 1/3.
double mitchell(double d) {
  return (d < 1 ? 16 + d * d * (21 * d - 36) : (2 - d) * (2 - d) * (8 - 7 * d)) / 18;
}

constexpr Filter kFilters[] = {
    {"lanczos1", 1, lanczos<1>},
    {"lanczos3", 3, lanczos<3>},
    {"lanczos5", 5, lanczos<5>},
    {"gaussian", 1.5, [](double d) { return std::exp(-2 * d * d); }},
    {"box", 1, [](double d) { return d < 0.5    ? 1
                                     : d == 0.5 ? 0.5
                                                : 0; }},
    {"triangle", 1, [](double d) { return 1 - d; }},
    {"keyscubic", 2, [](double d) -> double { return cubic(d, -0.5); }},
    {"mitchellcubic", 2, mitchell},
};

void require_sides(int64_t from, int64_t to) {
  require(from > 0 && to > 0 && from < kLongestSide && to < kLongestSide);
}

// Inputs 2 and 3 hold a scale and a translation for the height (axis 1) and the width (axis 2).
Taps filtered_taps(Context& context, int axis, int64_t from, int64_t to) {
  constexpr float kMostTaps = 1 << 26;
  auto filter = std::ranges::find(kFilters, context.attributes.text("kernel_type"), &Filter::name);
  require(filter != std::end(kFilters) && context.shape(2) == Dims{2} &&
          context.shape(3) == Dims{2});
  require_sides(from, to);
  float scales[2], shifts[2];
  context.read(2, scales);
  context.read(3, shifts);
  float pitch = 1 / scales[axis - 1], origin = -pitch * shifts[axis - 1],
        size = static_cast<float>(from);
  float width = context.attributes.flag("antialias") ? std::max(pitch, 1.0f) : 1;
  float reach = filter->radius * width;
  require(pitch > 0 && std::isfinite(origin) &&
          std::min(2 * reach, size) * static_cast<float>(to) < kMostTaps);

  Taps result;
  for (int64_t i = 0; i < to; ++i, result.finish_output()) {
    float centre = (static_cast<float>(i) + 0.5f) * pitch + origin, total = 0;
    if (centre < 0 || centre > size) continue;
    float last = std::clamp(std::floor(centre + reach - 0.5f), 0.0f, size - 1);
    for (float at = std::clamp(std::ceil(centre - reach - 0.5f), 0.0f, size - 1); at <= last;
         ++at) {
      float distance = std::abs((at + 0.5f - centre) * (1 / width));
      float weight = distance < filter->radius ? static_cast<float>(filter->weight(distance)) : 0;
      result.add(static_cast<int64_t>(at), weight);
      total += weight;
    }
    for (Taps::Tap& tap : std::span(result.taps).subspan(result.starts.back())) {
      tap.weight = std::abs(total) >= 1000 * FLT_MIN ? tap.weight / total : 0;
    }
  }
  return result;
}

class Resizer {
 public:
  explicit Resizer(Context& context)
      : blend(context.op().starts_with("ResizeNearest")    ? Blend::kNearest
              : context.op().starts_with("ResizeBilinear") ? Blend::kLinear
                                                           : Blend::kWeighted),
        context_(context),
        corners_(context.attributes.flag("align_corners")),
        centres_(context.attributes.flag("half_pixel_centers")) {
    require(!(corners_ && centres_));
  }

  Taps taps(int axis, const Dims& original, const Dims& resized) const {
    int64_t from = original[axis], to = resized[axis];
    if (context_.attributes.has("kernel_type")) return filtered_taps(context_, axis, from, to);
    require_sides(from, to);
    bool by_area = context_.op() == "ResizeArea";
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
      } else if (by_area) {
        float end = static_cast<float>(i + 1) * scale;
        for (float pixel = below; pixel < end; ++pixel) {
          bool covers = pixel < at && pixel + 1 > end;
          add(pixel, covers ? 1 : (std::min(pixel + 1, end) - std::max(pixel, at)) / scale);
        }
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

  Context& context_;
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
  Taps rows = resizer.taps(1, input.shape, shape), columns = resizer.taps(2, input.shape, shape);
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
    return resizer.taps(axis, shape, gradient.shape).transposed(shape[axis]);
  };
  Taps rows = taps(1), columns = taps(2);
  resample(context.device, Blend::kWeighted, rows, columns, gradient, context.output(0, shape));
}

}  // namespace tfdml::ops
