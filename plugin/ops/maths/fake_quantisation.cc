// Rounding to a grid of levels and back, and its gradients.
#include "ops/kernel.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

// The ends of a fake quantisation's range, from its attributes or its last two inputs.
class FakeRange {
 public:
  FakeRange(Context& context, const View& x) {
    const Attributes& attributes = context.attributes;
    int64_t bits = attributes.integer("num_bits");
    require(bits >= 2 && bits <= 16);
    bool is_per_channel = context.op().find("PerChannel") != std::string::npos;
    options.constants = {attributes.flag("narrow_range") ? 1.f : 0.f,
                         static_cast<float>((1 << bits) - 1),
                         int32_t{!is_per_channel && !attributes.has("min")}};
    if (attributes.has("min")) {
      float ends[] = {attributes.real("min"), attributes.real("max")};
      require(ends[0] < ends[1]);
      storage_.emplace(context.device, DType::kFloat32, Dims{2});
      context.device.memory.upload(storage_->address, ends, sizeof ends);
      low = storage_->select(0, 0);
      high = storage_->select(0, 1);
      return;
    }
    low = context.input(context.input_count() - 2);
    high = context.input(context.input_count() - 1);
    require(low.shape == high.shape && low.shape == (is_per_channel ? Dims{x.size(-1)} : Dims{}));
  }

  View low, high;
  MapOptions options;

 private:
  std::optional<Scratch> storage_;
};

// As [before, channels, after], with one channel where the op has no axis.
View by_channel(Context& context, const View& x) {
  int64_t axis = context.attributes.integer("axis");
  require(axis >= -1 && axis < x.rank() && !x.empty());
  return axis < 0 ? x.reshape({1, 1, x.elements()})
                  : x.fold(static_cast<int>(axis), static_cast<int>(axis) + 1);
}

View given_end(Context& context, int index, const View& channels) {
  const View& end = context.input(index);
  require(end.shape == (context.attributes.integer("axis") < 0 ? Dims{} : Dims{channels.shape[1]}));
  return end.reshape({channels.shape[1], 1});
}

}  // namespace

void fake_quantise(Context& context) {
  const View& x = context.input(0);
  FakeRange range(context, x);
  map(context.device, "FakeQuant", {x, range.low, range.high}, context.output(0, x.shape),
      range.options);
}

void fake_quantise_gradient(Context& context) {
  Device& device = context.device;
  const View &dy = context.input(0), &x = context.input(1);
  require(dy.shape == x.shape);
  FakeRange range(context, x);
  Scratch d_low(device, x.dtype, x.shape), d_high(device, x.dtype, x.shape);
  map(device, "FakeQuantGrad", x.dtype, {dy, x, range.low, range.high},
      {context.output(0, x.shape), d_low, d_high}, range.options);
  if (context.output_count() == 1) return;
  std::vector<bool> axes(x.rank(), true);
  if (range.low.rank() == 1) axes.back() = false;
  reduce(device, Reducer::kSum, d_low, axes, context.output(1, range.low.shape));
  reduce(device, Reducer::kSum, d_high, axes, context.output(2, range.low.shape));
}

void quantise_and_back(Context& context) {
  Device& device = context.device;
  const Attributes& attributes = context.attributes;
  View x = by_channel(context, context.input(0)), low, high;
  int64_t bits = attributes.integer("num_bits");
  bool is_signed = attributes.flag("signed_input"), is_given = attributes.flag("range_given");
  const std::string& mode = attributes.text("round_mode");
  require(bits > 0 && bits <= 24 && (mode == "HALF_UP" || mode == "HALF_TO_EVEN"));
  Scratch found(device, x.dtype, {2, ceil_div(x.shape[1], 4) * 4, 1});
  if (is_given) {
    require(attributes.integer("axis") < 0);  // Some versions of the CPU's kernel refuse the rest.
    low = given_end(context, 1, x);
    high = given_end(context, 2, x);
  } else {
    reduce(device, Reducer::kMin, x, {true, false, true},
           low = found.select(0, 0).slice(0, 0, x.shape[1]));
    reduce(device, Reducer::kMax, x, {true, false, true},
           high = found.select(0, 1).slice(0, 0, x.shape[1]));
  }
  int levels = 1 << (bits - is_signed),
      first = is_signed ? attributes.flag("narrow_range") - levels : 0;
  map(device, "QuantiseAndBack", {x, low, high},
      context.output(0, context.shape(0)).reshape(x.shape),
      {{static_cast<float>(first), static_cast<float>(levels - 1), int32_t{is_given},
        int32_t{mode == "HALF_UP"}},
       is_given ? context.fault() : kNoFault});
}

void quantise_and_back_gradient(Context& context) {
  require(context.shape(0) == context.shape(1));
  View dy = by_channel(context, context.input(0)), x = by_channel(context, context.input(1));
  std::vector<View> inputs{dy, x, given_end(context, 2, x), given_end(context, 3, x)};
  map(context.device, "WithinRange", inputs, context.output(0, context.shape(0)).reshape(x.shape));
  for (int end : {1, 2}) fill(context.device, context.output(end, context.shape(2)));
}

}  // namespace tfdml::ops
