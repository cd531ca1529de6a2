// The CudnnRNN ops, for graphs that were traced beside an NVIDIA GPU.
#include "ops/layers/cudnn_parameters.h"
#include "primitives/random/random.h"
#include "tf/kernel/random_stream.h"

namespace tfdml::ops {
namespace {

// What both the op and its gradient make of their first inputs.
class CudnnNetwork {
 public:
  explicit CudnnNetwork(Context& context)
      : has_lengths(context.op().ends_with("V3")),
        context_(context),
        time_major_(!has_lengths || context.attributes.flag("time_major")),
        x_(major_first(of_rank_three(0))),
        layout_(context,
                major_first(of_rank_three(1)).shape[0] / CudnnLayout::directions_of(context),
                context.shape(1)[2], x_.shape[2]),
        steps(x_.shape[0]),
        batch(x_.shape[1]),
        layers(layout_.layers),
        directions(layout_.directions),
        units(layout_.units),
        dropout(context.attributes.real("dropout")) {
    context.check(dropout >= 0 && dropout <= 1, "dropout must be from 0 to 1");
    context.check(context.shape(3) == Dims{layout_.size()}, "params must have shape [",
                  layout_.size(), "], not ", describe(context.shape(3)));
    if (has_lengths) read_lengths();
  }

  // Between the op's order of axes, and that with the steps or layers first.
  View major_first(const View& view) const { return time_major_ ? view : view.permute({1, 0, 2}); }
  Dims as_given(Dims shape) const {
    if (!time_major_) std::swap(shape[0], shape[1]);
    return shape;
  }
  Dims sequence_shape() const { return {steps, batch, directions * units}; }
  View input(int index, const Dims& shape) const {
    context_.check(context_.shape(index) == as_given(shape),
                   context_.node.definition.inputs[index].name, " must have shape ",
                   describe(as_given(shape)), ", not ", describe(context_.shape(index)));
    return major_first(context_.input(index));
  }
  View output(int index, const Dims& shape) const {
    return major_first(context_.output(index, as_given(shape)));
  }

  // These two take the index of h, which c follows.
  RecurrentCarry input_carry(int index, int64_t layer) const {
    return carry(layer,
                 [&](int offset, const Dims& shape) { return input(index + offset, shape); });
  }
  RecurrentCarry output_carry(int index, int64_t layer) const {
    return carry(layer,
                 [&](int offset, const Dims& shape) { return output(index + offset, shape); });
  }
  bool has_state() const { return layout_.cell == Cell::kLstm; }

  // Each layer's part of the reserve space has these, each of which starts on a quad.
  enum Part { kGates, kOutputs, kStates, kInput, kKeptShares, kParts };
  int64_t reserve_size() const { return offset_of(layers, kGates); }
  View part(const View& reserve, int64_t layer, Part which) const {
    Dims shape = shape_of(which);
    return reserve.slice(0, offset_of(layer, which), product(shape)).reshape(shape);
  }

  // The layer, with its history at `slot` of the reserve space.
  RecurrentLayer layer(int64_t index, const View& reserve, int64_t slot) const {
    return {
        layout_.cell,
        1,
        weights(context_.input(3), index),
        index ? part(reserve, slot, kInput) : x_,
        mask_,
        {part(reserve, slot, kGates), part(reserve, slot, kOutputs), part(reserve, slot, kStates)}};
  }
  RecurrentWeights weights(const View& all, int64_t layer) const {
    return layout_.weights(all, layer);
  }
  int64_t offset_of(int64_t layer, Part which) const {
    int64_t offset = 0;
    for (int each = 0; each < kParts; ++each) {
      offset += (layer + (each < which)) * 4 * ceil_div(product(shape_of(Part(each))), 4);
    }
    return offset;
  }

  // Leaves zeros after the end of each sequence.
  void copy_within_lengths(const View& from, const View& to) const {
    if (!mask_) return copy(context_.device, from, to);
    where(context_.device, mask_->unsqueeze(2), from, *zero_, to);
  }

  const bool has_lengths;

 private:
  const View& of_rank_three(int index) const {
    context_.check(context_.rank(index) == 3, context_.node.definition.inputs[index].name,
                   " must have three axes, not shape ", describe(context_.shape(index)));
    return context_.input(index);
  }

  template <class Fetch>
  RecurrentCarry carry(int64_t layer, Fetch fetch) const {
    auto own = [&](int offset) {
      return fetch(offset, {layers * directions, batch, units})
          .slice(0, layer * directions, directions);
    };
    return {own(0), has_state() ? std::optional(own(1)) : std::nullopt};
  }

  Dims shape_of(Part which) const {
    if (which == kGates) return {steps, directions, batch, gates_of(layout_.cell) * units};
    if (which == kOutputs || which == kStates) return {steps + 1, directions, batch, units};
    return layers > 1 && (which == kInput || dropout > 0) ? sequence_shape() : Dims{0};
  }

  void read_lengths() {
    Dims lengths = context_.integers(4);
    auto fits = [&](int64_t length) { return length >= 0 && length <= steps; };
    context_.check(std::ssize(lengths) == batch && std::ranges::all_of(lengths, fits),
                   "sequence_lengths must be ", batch, " numbers from 0 to ", steps);
    if (std::ranges::count(lengths, steps) == batch) return;
    std::vector<uint8_t> within(steps * batch);
    for (int64_t i = 0; i < steps * batch; ++i) within[i] = i / batch < lengths[i % batch];
    mask_.emplace(context_.device, DType::kBool, Dims{steps, batch});
    context_.device.memory.upload(mask_->address, within.data(), within.size());
    fill(context_.device, zero_.emplace(context_.device, x_.dtype, Dims{}));
  }

  Context& context_;
  const bool time_major_;
  const View x_;
  const CudnnLayout layout_;
  std::optional<Scratch> mask_, zero_;

 public:
  const int64_t steps, batch, layers, directions, units;
  const float dropout;
};

// 0 for each element that is dropped, and the factor that makes up for them elsewhere.
void draw_kept_shares(Context& context, float dropout, const View& shares) {
  Device& device = context.device;
  Scratch words(device, DType::kUint64, {3}), uniform(device, DType::kFloat32, shares.shape);
  reserve_samples(context, shares.elements(), words);
  sample(device, Distribution::kUniform, {words.slice(0, 2, 1), words.slice(0, 0, 2)}, uniform);
  map(device, "KeptShare", shares.dtype, {uniform}, {shares}, {{dropout}});
}

}  // namespace

void cudnn_rnn(Context& context) {
  Device& device = context.device;
  CudnnNetwork net(context);
  bool trains = context.attributes.flag("is_training");
  // With no gradient to come, each layer takes the place of the last.
  std::optional<Scratch> passing;
  View reserve = context.output(3, {trains ? net.reserve_size() : 0});
  if (!trains) {
    reserve = passing.emplace(device, reserve.dtype, Dims{net.offset_of(1, net.kGates)});
  }
  if (context.output_count() > 4) context.output(4, {0});
  if (!net.has_state()) fill(device, context.output(2, {}));

  for (int64_t index = 0; index < net.layers; ++index) {
    RecurrentLayer layer = net.layer(index, reserve, trains ? index : 0);
    if (index > 0 && trains && net.dropout > 0) {
      View shares = net.part(reserve, index, net.kKeptShares);
      draw_kept_shares(context, net.dropout, shares);
      map(device, "Mul", {layer.x, shares}, layer.x);
    }
    run_recurrent(device, layer, net.input_carry(1, index));
    RecurrentCarry last = net.output_carry(1, index);
    copy(device, layer.last().output, last.output);
    if (last.state) copy(device, *layer.last().state, *last.state);
    View joined = index + 1 < net.layers ? net.part(reserve, trains ? index + 1 : 0, net.kInput)
                                         : net.output(0, net.sequence_shape());
    for (int64_t i = 0; i < net.directions; ++i) {
      net.copy_within_lengths(layer.output(i), joined.slice(2, i * net.units, net.units));
    }
  }
}

void cudnn_rnn_gradient(Context& context) {
  Device& device = context.device;
  CudnnNetwork net(context);
  int first_gradient = net.has_lengths ? 8 : 7;
  const View& reserve = context.input(first_gradient + 3);
  context.check(reserve.shape == Dims{net.reserve_size()},
                "reserve_space must come from the same op, run with is_training");
  View d_parameters = context.output(3, context.shape(3));
  if (!net.has_state()) fill(device, context.output(2, context.shape(2)));

  View d_joined = net.input(first_gradient, net.sequence_shape());
  Scratch d_outputs(device, reserve.dtype, {net.steps, net.directions, net.batch, net.units});
  Scratch between(device, reserve.dtype, net.layers > 1 ? net.sequence_shape() : Dims{0});
  for (int64_t index = net.layers - 1; index >= 0; --index) {
    RecurrentLayer layer = net.layer(index, reserve, index);
    for (int64_t i = 0; i < net.directions; ++i) {
      net.copy_within_lengths(d_joined.slice(2, i * net.units, net.units),
                              layer.in_time(d_outputs, i));
    }
    d_joined = index > 0 ? between : net.output(0, layer.x.shape);
    recurrent_gradient(device, layer,
                       {d_outputs, net.input_carry(first_gradient + 1, index),
                        net.output_carry(1, index), net.weights(d_parameters, index), d_joined});
    if (index > 0 && net.dropout > 0) {
      map(device, "Mul", {between, net.part(reserve, index, net.kKeptShares)}, between);
    }
  }
}

}  // namespace tfdml::ops
