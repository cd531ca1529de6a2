// Batch normalization in its old and fused forms, and local response normalization.
#include "ops/kernel.h"
#include "primitives/images/resample.h"
#include "primitives/reductions/channel_sums.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

// An op's images, seen as [before, channels, after].
struct Batch {
  Context& context;
  Dims shape, folded;

  explicit Batch(Context& call) : context(call), shape(context.shape(0)) {
    require(shape.size() == 4 || (shape.size() == 5 && context.attributes.has("data_format")));
    int axis = is_channels_first(context) ? 1 : context.rank(0) - 1;
    folded = context.given(0).fold(axis, axis + 1).shape;
  }

  float count() const { return static_cast<float>(folded[0] * folded[2]); }

  View images(int input) const {
    require(context.shape(input) == shape);
    return context.input(input).reshape(folded);
  }
  View new_images(int output) const { return context.output(output, shape).reshape(folded); }

  // A value for each channel, which broadcasts against the images.
  View channels(int input) const {
    require(context.shape(input) == Dims{folded[1]});
    return context.input(input).unsqueeze(1);
  }
  View new_channels(int output) const { return context.output(output, {folded[1]}).unsqueeze(1); }

  Scratch sums(const View& x, const View& mean, const View* weights) const {
    Scratch result = channel_sums(context.device, x, mean, weights);
    static_cast<View&>(result) = result.unsqueeze(2);
    return result;
  }

  // The oldest ops may ignore their scale.
  Scratch optional_scale(int input) const {
    Scratch scale = converted(context.device, channels(input), DType::kFloat32);
    if (!context.attributes.flag("scale_after_normalization")) {
      fill(context.device, scale, one_of(scale.dtype));
    }
    return scale;
  }
};

// Writes outputs 1 to 4: the running mean and variance, then those of this batch.
void measure(const Batch& batch, const View& x) {
  Context& context = batch.context;
  float factor = context.attributes.real("exponential_avg_factor"), count = batch.count();
  View mean = batch.new_channels(3);
  View old_mean = factor == 1 ? mean : batch.channels(3);
  View old_variance = factor == 1 ? mean : batch.channels(4);
  reduce(context.device, Reducer::kSum, x, {true, false, true}, mean, x.shape[0] * x.shape[2]);
  Scratch sums = batch.sums(x, mean, nullptr);
  map(context.device, "RunningMoments", DType::kFloat32,
      {mean, sums.select(0, 1), old_mean, old_variance},
      {batch.new_channels(1), batch.new_channels(2), batch.new_channels(4)},
      {{count, count / std::max(count - 1, 1.0f), factor}});
}

// Sums each channel's neighbours, for local response normalization.
class Neighbourhood {
 public:
  explicit Neighbourhood(Context& context)
      : options{{context.attributes.real("bias"), context.attributes.real("alpha"),
                 context.attributes.real("beta")}},
        device_(context.device) {
    int64_t radius = context.attributes.integer("depth_radius");
    require(context.rank(0) == 4 && radius >= 0 && radius < INT32_MAX / 2);
    int64_t channels = context.shape(0)[3];
    require(product(Dims{channels, std::min(2 * radius + 1, channels)}) <= kMostTaps);
    for (int64_t centre = 0; centre < channels; ++centre, taps_.finish_output()) {
      int64_t end = std::min(centre + radius + 1, channels);
      for (int64_t i = std::max<int64_t>(centre - radius, 0); i < end; ++i) taps_.add(i, 1);
    }
  }

  // Of a formula with a float32 result.
  Scratch sum(const char* formula, const std::vector<View>& inputs) const {
    Scratch terms(device_, DType::kFloat32, inputs[0].shape);
    Scratch sums(device_, DType::kFloat32, terms.shape);
    map(device_, formula, inputs, terms, options);
    resample(device_, Blend::kWeighted, Taps::identity(1), taps_, terms.fold(3, 4).unsqueeze(1),
             sums.fold(3, 4).unsqueeze(1));
    return sums;
  }

  const MapOptions options;

 private:
  static constexpr int64_t kMostTaps = 1 << 24;

  Device& device_;
  Taps taps_;
};

}  // namespace

void fused_batch_norm(Context& context) {
  Batch batch(context);
  const Attributes& attributes = context.attributes;
  bool rectified =
      attributes.has("activation_mode") && attributes.text("activation_mode") != "Identity";
  require(!rectified || attributes.text("activation_mode") == "Relu");
  require(context.input_count() <= 6 && context.rank(3) == 1 && context.rank(4) == 1);
  View x = batch.images(0), scale = batch.channels(1), offset = batch.channels(2), mean, variance;
  if (attributes.flag("is_training")) {
    measure(batch, x);
    mean = batch.new_channels(3);
    variance = batch.new_channels(4);
  } else {
    mean = batch.channels(3);
    variance = batch.channels(4);
    for (int output = 1; output <= 4; ++output) {
      int source = output % 2 ? 3 : 4;
      context.output_view(output, source, context.input(source));
    }
  }
  if (context.output_count() > 5) fill(context.device, context.output(5, {}));
  View y = batch.new_images(0);
  map(context.device, "Normalize", {x, mean, variance, scale, offset}, y,
      {{attributes.real("epsilon")}});
  if (context.input_count() == 6) map(context.device, "AddV2", {y, batch.images(5)}, y);
  if (rectified) map(context.device, "Relu", {y}, y);
}

void fused_batch_norm_gradient(Context& context) {
  Batch batch(context);
  View dy = batch.images(0), x = batch.images(1), scale = batch.channels(2);
  View mean = batch.channels(3), variance = batch.channels(4);
  MapOptions options{{context.attributes.real("epsilon"), 1 / batch.count()}};
  Scratch sums = batch.sums(x, mean, &dy);
  View total = sums.select(0, 0), products = sums.select(0, 1);
  map(context.device, "ScaleAndOffsetGrad", DType::kFloat32, {total, products, variance},
      {batch.new_channels(1), batch.new_channels(2)}, options);
  if (x.empty()) fill(context.device, batch.new_channels(1));  // Its variance is NaN.
  if (context.attributes.flag("is_training")) {
    map(context.device, "NormalizeGrad", {dy, x, mean, variance, scale, total, products},
        batch.new_images(0), options);
  } else {
    map(context.device, "FrozenNormalizeGrad", {dy, variance, scale}, batch.new_images(0), options);
  }
  for (int unused : {3, 4}) context.output(unused, {0});
}

void global_batch_norm(Context& context) {
  Batch batch(context);
  Scratch scale = batch.optional_scale(4);
  map(context.device, "Normalize",
      {batch.images(0), batch.channels(1), batch.channels(2), scale, batch.channels(3)},
      batch.new_images(0), {{context.attributes.real("variance_epsilon")}});
}

void global_batch_norm_gradient(Context& context) {
  Batch batch(context);
  Device& device = context.device;
  View dy = batch.images(4), variance = batch.channels(2), scale_gradient = batch.new_channels(4);
  MapOptions options{{context.attributes.real("variance_epsilon")}};
  Scratch scale = batch.optional_scale(3),
          sums = batch.sums(batch.images(0), batch.channels(1), &dy);
  View total = sums.select(0, 0), products = sums.select(0, 1);
  map(device, "FrozenNormalizeGrad", {dy, variance, scale}, batch.new_images(0), options);
  map(device, "MomentsGrad", DType::kFloat32, {total, products, variance, scale},
      {batch.new_channels(1), batch.new_channels(2)}, options);
  map(device, "ScaleAndOffsetGrad", DType::kFloat32, {total, products, variance},
      {scale_gradient, batch.new_channels(3)}, options);
  if (!context.attributes.flag("scale_after_normalization")) fill(device, scale_gradient);
}

void local_response(Context& context) {
  Neighbourhood neighbours(context);
  const View& x = context.input(0);
  Scratch squares = neighbours.sum("WideProduct", {x, x});
  map(context.device, "LRN", {x, squares}, context.output(0, x.shape), neighbours.options);
}

void local_response_gradient(Context& context) {
  Neighbourhood neighbours(context);
  const View &dy = context.input(0), &x = context.input(1), &y = context.input(2);
  require(x.shape == dy.shape && y.shape == dy.shape);
  Scratch squares = neighbours.sum("WideProduct", {x, x});
  Scratch shares = neighbours.sum("LRNShare", {dy, y, squares});
  map(context.device, "LRNGrad", {dy, x, squares, shares}, context.output(0, x.shape),
      neighbours.options);
}

}  // namespace tfdml::ops
