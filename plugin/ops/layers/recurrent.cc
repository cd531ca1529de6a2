// The block LSTM and GRU cells, and the LSTM over whole sequences.
#include "ops/kernel.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

View input_of_shape(Context& context, int index, const Dims& shape) {
  require(context.shape(index) == shape);
  return context.input(index);
}

// [steps, batch, n] as [steps × batch, n].
View stacked(const View& sequence) {
  return sequence.reshape({sequence.shape[0] * sequence.shape[1], sequence.shape[2]});
}

// The inputs that all LSTM ops share. A lone cell is a sequence of one step.
class Lstm {
 public:
  explicit Lstm(Context& context)
      : context_(context), first_(context.op().starts_with("Block") ? 1 : 0) {
    require(context.rank(first_) == 2 + first_ && context.rank(first_ + 1) == 2);
    const View& all = context.input(first_);
    x = first_ ? all : all.unsqueeze(0);
    length_ = x.shape[0];
    steps = first_ ? context.integer(0) : 1;
    batch = x.shape[1];
    cells = context.shape(first_ + 1)[1];
    int64_t features = x.shape[2];
    require(steps >= 0 && steps <= length_);
    x = x.slice(0, 0, steps);
    first_state = input_of_shape(context, first_ + 1, {batch, cells});
    first_output = input_of_shape(context, first_ + 2, {batch, cells});
    View weights = input_of_shape(context, first_ + 3, {features + cells, 4 * cells});
    input_weights = weights.slice(0, 0, features);
    recurrent_weights = weights.slice(0, features, cells);
    for (int i = 0; i < 3; ++i) peepholes[i] = input_of_shape(context, first_ + 4 + i, {cells});
    bias = input_of_shape(context, first_ + 7, {4 * cells});
    has_peepholes = context.attributes.flag("use_peephole");
  }

  // The input gate, candidate, forget gate and output gate among [..., 4 × cells].
  std::array<View, 4> gates(const View& all) const {
    int candidate = context_.op().ends_with("V2") ? 2 : 1;
    auto part = [&](int number) { return all.slice(all.rank() - 1, number * cells, cells); };
    return {part(0), part(candidate), part(3 - candidate), part(3)};
  }

  // The `number`th input after the bias, which has a value for each step and cell.
  View sequence(int number) const {
    return in_use(input_of_shape(context_, first_ + 8 + number, sequence_shape(cells)));
  }

  // An output of [steps, batch, width], with zeros after the last step.
  View new_sequence(int index, int64_t width) const {
    View whole = context_.output(index, sequence_shape(width));
    if (first_) fill(context_.device, whole.slice(0, steps, length_ - steps));
    return in_use(whole);
  }

  // What each step starts from: `first`, then all but the last of `later`.
  Scratch delayed(const View& first, const View& later) const {
    Scratch result(context_.device, later.dtype, later.shape);
    if (steps == 0) return result;
    copy(context_.device, first, result.select(0, 0));
    copy(context_.device, later.slice(0, 0, steps - 1), result.slice(0, 1, steps - 1));
    return result;
  }

  View x, first_state, first_output, input_weights, recurrent_weights, bias;
  std::array<View, 3> peepholes;  // Of the input, forget and output gates.
  int64_t steps, batch, cells;
  bool has_peepholes;

 private:
  Dims sequence_shape(int64_t width) const {
    return first_ ? Dims{length_, batch, width} : Dims{batch, width};
  }
  View in_use(const View& whole) const {
    return first_ ? whole.slice(0, 0, steps) : whole.unsqueeze(0);
  }

  Context& context_;
  int first_;
  int64_t length_;
};

// The inputs that the GRU cell and its gradient share.
struct Gru {
  View x, previous, gate_weights, candidate_weights, gate_bias, candidate_bias;
  int64_t batch, features, cells;

  explicit Gru(Context& context) : x(context.input(0)), previous(context.input(1)) {
    require(x.rank() == 2 && previous.rank() == 2 && x.shape[0] == previous.shape[0]);
    batch = x.shape[0];
    features = x.shape[1];
    cells = previous.shape[1];
    gate_weights = input_of_shape(context, 2, {features + cells, 2 * cells});
    candidate_weights = input_of_shape(context, 3, {features + cells, cells});
    gate_bias = input_of_shape(context, 4, {2 * cells});
    candidate_bias = input_of_shape(context, 5, {cells});
  }

  // The parts of [batch, features + cells].
  View input_part(const View& joined) const { return joined.slice(1, 0, features); }
  View state_part(const View& joined) const { return joined.slice(1, features, cells); }
  // The halves of [..., 2 × cells].
  View reset(const View& gates) const { return gates.slice(gates.rank() - 1, 0, cells); }
  View update(const View& gates) const { return gates.slice(gates.rank() - 1, cells, cells); }
};

}  // namespace

void lstm(Context& context) {
  require(context.rank(0) == 3 || !context.given(0).empty());  // As the CPU's lone cell does.
  Device& device = context.device;
  const Attributes& attributes = context.attributes;
  Lstm net(context);
  std::vector<View> sequences;  // i, cs, f, o, ci, co and h.
  for (int i = 0; i < 7; ++i) sequences.push_back(net.new_sequence(i, net.cells));
  MapOptions options{{attributes.has("forget_bias") ? attributes.real("forget_bias") : 0.0f,
                      attributes.real("cell_clip"), int32_t{net.has_peepholes}}};

  // What x adds does not wait for the step before, so it is one large product.
  Scratch from_inputs(device, net.x.dtype, {net.steps, net.batch, 4 * net.cells});
  Scratch sums(device, net.x.dtype, {net.batch, 4 * net.cells});
  matmul(device, stacked(net.x), net.input_weights, stacked(from_inputs));
  View state = net.first_state, output = net.first_output;
  auto [i, c, f, o] = net.gates(sums);
  for (int64_t step = 0; step < net.steps; ++step) {
    matmul(device, output, net.recurrent_weights, sums);
    map(device, "Add3", {sums, from_inputs.select(0, step), net.bias}, sums);
    std::vector<View> results;
    for (const View& sequence : sequences) results.push_back(sequence.select(0, step));
    map(device, "LSTMCell", sums.dtype,
        {i, c, f, o, state, net.peepholes[0], net.peepholes[1], net.peepholes[2]}, results,
        options);
    state = results[1];
    output = results[6];
  }
}

void lstm_gradient(Context& context) {
  Device& device = context.device;
  Lstm net(context);
  bool whole = context.op().starts_with("Block");
  DType dtype = net.x.dtype;
  View i = net.sequence(0), cs = net.sequence(1), f = net.sequence(2), o = net.sequence(3);
  View ci = net.sequence(4), co = net.sequence(5);
  View d_cs = net.sequence(whole ? 7 : 6), d_h = net.sequence(whole ? 8 : 7);
  Scratch states = net.delayed(net.first_state, cs);

  // The carried gradients go from each step to the one before, and end as those of the first state.
  std::vector<Scratch> temporaries;
  auto temporary = [&](const Dims& shape) -> View {
    return temporaries.emplace_back(device, dtype, shape);
  };
  Dims cell_shape{net.batch, net.cells};
  View carried_cs = context.output(whole ? 1 : 0, cell_shape), d_state = temporary(cell_shape);
  View carried_h = whole ? context.output(2, cell_shape) : temporary({});
  View d_gates =
      whole ? temporary({net.steps, net.batch, 4 * net.cells}) : net.new_sequence(1, 4 * net.cells);
  fill(device, carried_cs);
  fill(device, carried_h);
  auto [d_i, d_c, d_f, d_o] = net.gates(d_gates);
  MapOptions options{{int32_t{net.has_peepholes}}};
  for (int64_t step = net.steps - 1; step >= 0; --step) {
    auto now = [&](const View& sequence) { return sequence.select(0, step); };
    map(device, "LSTMOutputGrad", dtype,
        {now(o), now(co), now(d_h), carried_h, now(d_cs), carried_cs, net.peepholes[2]},
        {now(d_o), d_state}, options);
    map(device, "LSTMStateGrad", dtype,
        {d_state, now(i), now(f), now(ci), now(states), net.peepholes[0], net.peepholes[1]},
        {now(d_i), now(d_c), now(d_f), carried_cs}, options);
    if (whole) matmul(device, now(d_gates), transposed(net.recurrent_weights), carried_h);
  }

  std::vector<View> watched[] = {{d_i, states}, {d_f, states}, {d_o, cs}};
  for (int gate = 0; gate < 3; ++gate) {
    View gradient = context.output((whole ? 4 : 2) + gate, {net.cells});
    if (net.has_peepholes) {
      Scratch terms(device, DType::kFloat32, cs.shape);
      map(device, "WideProduct", watched[gate], terms);
      reduce(device, Reducer::kSum, terms, {true, true, false}, gradient);
    } else {
      fill(device, gradient);
    }
  }
  if (!whole) return;
  int64_t features = net.x.shape[2];
  View d_sums = stacked(d_gates), d_weights = context.output(3, context.shape(4));
  Scratch outputs = net.delayed(net.first_output, net.sequence(6));
  matmul(device, d_sums, transposed(net.input_weights), stacked(net.new_sequence(0, features)));
  matmul(device, transposed(stacked(net.x)), d_sums, d_weights.slice(0, 0, features));
  matmul(device, transposed(stacked(outputs)), d_sums, d_weights.slice(0, features, net.cells));
  reduce_axis(device, Reducer::kSum, d_sums, 0, context.output(7, net.bias.shape));
}

void gru_cell(Context& context) {
  Device& device = context.device;
  Gru net(context);
  auto output = [&](int index) { return context.output(index, net.previous.shape); };
  View r = output(0), u = output(1), c = output(2), h = output(3);
  Scratch joined(device, DType::kFloat32, {net.batch, net.features + net.cells});
  Scratch gates(device, DType::kFloat32, {net.batch, 2 * net.cells});
  copy(device, net.x, net.input_part(joined));
  copy(device, net.previous, net.state_part(joined));
  matmul(device, joined, net.gate_weights, gates);
  map(device, "GRUGates", DType::kFloat32,
      {net.reset(gates), net.reset(net.gate_bias), net.update(gates), net.update(net.gate_bias),
       net.previous},
      {r, u, net.state_part(joined)});
  matmul(device, joined, net.candidate_weights, c);
  map(device, "GRUOutput", DType::kFloat32, {c, net.candidate_bias, u, net.previous}, {c, h});
}

void gru_cell_gradient(Context& context) {
  Device& device = context.device;
  Gru net(context);
  auto input = [&](int index) { return input_of_shape(context, index, net.previous.shape); };
  View r = input(6), u = input(7), c = input(8), d_h = input(9);
  View d_c = context.output(2, c.shape), d_gates = context.output(3, {net.batch, 2 * net.cells});
  Scratch by_candidate(device, DType::kFloat32, {net.batch, net.features + net.cells});
  Scratch by_gates(device, DType::kFloat32, by_candidate.shape);
  View d_previous = context.output(1, c.shape);
  map(device, "GRUOutputGrad", DType::kFloat32, {d_h, u, c, net.previous},
      {d_c, net.update(d_gates)});
  matmul(device, d_c, transposed(net.candidate_weights), by_candidate);
  map(device, "GRUResetGrad", DType::kFloat32,
      {net.state_part(by_candidate), r, net.previous, d_h, u}, {net.reset(d_gates), d_previous});
  matmul(device, d_gates, transposed(net.gate_weights), by_gates);
  map(device, "AddV2", {d_previous, net.state_part(by_gates)}, d_previous);
  map(device, "AddV2", {net.input_part(by_gates), net.input_part(by_candidate)},
      context.output(0, net.x.shape));
}

}  // namespace tfdml::ops
