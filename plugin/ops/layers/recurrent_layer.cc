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
                "the sequences must be [batch, steps, features]");
  Cell cell = is_lstm(context) ? Cell::kLstm : Cell::kGruUpdateFirst;
  View x = context.input(kSequences).permute({1, 0, 2});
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
    expect(kMask, {batch, x.shape[0]});
    layer.mask = context.input(kMask).permute({1, 0});
  }
  return layer;
}

}  // namespace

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
                      gradient(kSequences).permute({1, 0, 2})});
  map(context.device, "AddV2", {d_first, d_outputs.select(0, 0)}, d_first);
  if (!is_lstm(context)) copy(context.device, d_state, d_first_state);
}

}  // namespace tfdml::ops
