// A whole LSTM or GRU layer with Keras's weights, for fused_rnn.py, which has the shapes.
#include "ops/kernel.h"
#include "primitives/sequences/recurrent.h"

namespace tfdml::ops {
namespace {

enum Input {
  kSequences,
  kMask,
  kFirstOutput,
  kFirstState,
  kKernel,
  kRecurrentKernel,
  kBias,
  kInputs
};

bool is_lstm(const Context& context) { return context.attributes.flag("is_lstm"); }

// `view_of` gives the tensor of an input's shape: the input itself, or its gradient.
template <class ViewOf>
RecurrentWeights weights_of(const Context& context, ViewOf view_of) {
  View bias = view_of(kBias);
  return {view_of(kKernel), view_of(kRecurrentKernel), bias.select(1, 0),
          is_lstm(context) ? std::nullopt : std::optional(bias.select(1, 1))};
}

RecurrentCarry carry_of(const Context& context, const View& output, const View& state) {
  return {output, is_lstm(context) ? std::optional(state) : std::nullopt};
}

// Without its history.
RecurrentLayer layer_of(Context& context) {
  context.check(context.rank(kSequences) == 3 && context.rank(kRecurrentKernel) == 3,
                "the sequences must be [steps, batch, features]");
  Cell cell = is_lstm(context) ? Cell::kLstm : Cell::kGruUpdateFirst;
  View x = context.input(kSequences);
  int64_t directions = context.shape(kRecurrentKernel)[0],
          units = context.shape(kRecurrentKernel)[1];
  int64_t batch = x.shape[1], width = gates_of(cell) * units;
  auto expect = [&](int index, const Dims& shape) {
    context.check(context.shape(index) == shape,
                  "Incompatible shapes: ", describe(context.shape(index)), " vs. ",
                  describe(shape));
  };
  expect(kFirstOutput, {directions, batch, units});
  expect(kFirstState, {directions, batch, units});
  expect(kKernel, {directions, x.shape[2], width});
  expect(kRecurrentKernel, {directions, units, width});
  expect(kBias, {directions, is_lstm(context) ? 1 : 2, width});
  RecurrentLayer layer{cell, static_cast<int>(context.attributes.integer("first_reversed")),
                       weights_of(context, [&](int index) { return context.input(index); }), x};
  if (context.rank(kMask) > 0) {
    expect(kMask, {x.shape[0], batch});
    layer.mask = context.input(kMask);
  }
  return layer;
}

// One direction alone, as a layer that runs forwards.
RecurrentLayer direction_of(RecurrentLayer layer, int64_t direction) {
  RecurrentWeights& weights = layer.weights;
  for (View* each : {&weights.input, &weights.recurrent, &weights.input_bias}) {
    *each = each->slice(0, direction, 1);
  }
  if (weights.recurrent_bias)
    weights.recurrent_bias = weights.recurrent_bias->slice(0, direction, 1);
  if (direction >= layer.first_reversed) {
    layer.x = layer.x.reverse(0);
    if (layer.mask) layer.mask = layer.mask->reverse(0);
  }
  layer.first_reversed = 1;
  return layer;
}

// In stretches of at most `most` steps. `outputs` has room for the last alone, or for all.
void infer(Device& device, const RecurrentLayer& whole, RecurrentCarry carry, int64_t most,
           const View& outputs, const View& last_state) {
  Dims shape = carry.output.shape;
  int64_t steps = whole.x.shape[0];
  Scratch gates(device, outputs.dtype, {most, shape[0], shape[1], gates_of(whole.cell) * shape[2]});
  Scratch taken(device, outputs.dtype, {most + 1, shape[0], shape[1], shape[2]});
  Scratch states(device, outputs.dtype, taken.shape);
  bool keeps_all = outputs.shape[0] > 1;
  if (keeps_all) copy(device, carry.output, outputs.select(0, 0));
  for (int64_t first = 0; first < steps; first += most) {
    int64_t count = std::min(most, steps - first);
    RecurrentLayer layer = whole;
    layer.x = whole.x.slice(0, first, count);
    if (whole.mask) layer.mask = whole.mask->slice(0, first, count);
    layer.history = {gates.slice(0, 0, count), taken.slice(0, 0, count + 1),
                     states.slice(0, 0, count + 1)};
    run_recurrent(device, layer, carry);
    if (keeps_all) copy(device, taken.slice(0, 1, count), outputs.slice(0, first + 1, count));
    carry = layer.last();
  }
  if (!keeps_all) copy(device, carry.output, outputs.select(0, 0));
  carry.state ? copy(device, *carry.state, last_state) : fill(device, last_state);
}

}  // namespace

// With no gradient to come, it holds the gates of only a few steps at a time.
void recurrent_inference(Context& context) {
  constexpr int64_t kMostGateBytes = 64 << 20;
  RecurrentLayer layer = layer_of(context);
  const View &h = context.input(kFirstOutput), &c = context.input(kFirstState);
  int64_t steps = layer.x.shape[0], step_bytes = gates_of(layer.cell) * h.bytes();
  Dims shape = h.shape;
  shape.insert(shape.begin(), context.attributes.flag("keeps_outputs") ? steps + 1 : 1);
  View outputs = context.output(0, shape), state = context.output(1, h.shape);
  if (steps * step_bytes <= kMostGateBytes) {
    return infer(context.device, layer, carry_of(context, h, c), steps, outputs, state);
  }
  for (int64_t i = 0; i < h.shape[0]; ++i) {
    infer(context.device, direction_of(layer, i),
          carry_of(context, h.slice(0, i, 1), c.slice(0, i, 1)),
          std::max<int64_t>(kMostGateBytes / step_bytes, 1), outputs.slice(1, i, 1),
          state.slice(0, i, 1));
  }
}

void recurrent_layer(Context& context) {
  RecurrentLayer layer = layer_of(context);
  const Dims& carry = context.shape(kFirstOutput);
  int64_t steps = layer.x.shape[0];
  Dims sequence{steps + 1, carry[0], carry[1], carry[2]};
  layer.history = {context.output(3, {steps, carry[0], carry[1], gates_of(layer.cell) * carry[2]}),
                   context.output(0, sequence), context.output(2, sequence)};
  run_recurrent(context.device, layer,
                carry_of(context, context.input(kFirstOutput), context.input(kFirstState)));
  copy(context.device, layer.last().state.value_or(context.input(kFirstState)),
       context.output(1, carry));
}

void recurrent_layer_gradient(Context& context) {
  RecurrentLayer layer = layer_of(context);
  layer.history = {context.input(kInputs + 2), context.input(kInputs), context.input(kInputs + 1)};
  const View &d_outputs = context.input(kInputs + 3), &d_state = context.input(kInputs + 4);
  context.check(
      d_outputs.shape == layer.history.outputs.shape && d_state.shape == context.shape(kFirstState),
      "the gradients must have the outputs' shapes");
  // The mask has no gradient.
  auto gradient = [&](int index) {
    return context.output(index - (index > kMask), context.shape(index));
  };
  Scratch zero(context.device, d_outputs.dtype, {});
  fill(context.device, zero);
  View d_first = gradient(kFirstOutput), d_first_state = gradient(kFirstState);
  recurrent_gradient(context.device, layer,
                     {d_outputs.slice(0, 1, layer.x.shape[0]),
                      carry_of(context, zero.broadcast_to(d_first.shape), d_state),
                      carry_of(context, d_first, d_first_state), weights_of(context, gradient),
                      gradient(kSequences)});
  map(context.device, "AddV2", {d_first, d_outputs.select(0, 0)}, d_first);
  if (!is_lstm(context)) copy(context.device, d_state, d_first_state);
}

}  // namespace tfdml::ops
