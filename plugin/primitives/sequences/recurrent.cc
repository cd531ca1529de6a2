#include "primitives/sequences/recurrent.h"

#include <algorithm>

#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

// Starts the cells' shader for one step after another.
class Cells {
 public:
  Cells(Device& device, const RecurrentLayer& layer, const char* way)
      : device_(device), history_(layer.history) {
    const Dims& shape = history_.outputs.shape;
    const std::optional<View>& bias = layer.weights.recurrent_bias;
    int64_t directions = shape[1], batch = shape[2], units = shape[3];
    bool quads = units % 4 == 0 && (!bias || reads_as_quads(*bias, 1)) &&
                 std::ranges::all_of(std::array{history_.gates, history_.outputs, history_.states},
                                     starts_on_quad);
    int64_t columns = quads ? units / 4 : units;
    program_ = &shader({"recurrent", way, name_of(layer.x.dtype), quads ? "4" : "1"});
    parameters_ = {.columns = std::max<int64_t>(columns, 1),
                   .batch = std::max<int64_t>(batch, 1),
                   .threads = directions * batch * columns,
                   .units = units,
                   .gates = gates_of(layer.cell),
                   .cell = layer.cell,
                   .is_masked = layer.mask.has_value(),
                   .has_bias = bias.has_value(),
                   .bias_stride = bias ? bias->strides[0] : 0};
    if (!layer.mask) return;
    mask_.emplace(device, DType::kBool, Dims{shape[0] - 1, directions, batch});
    for (int64_t i = 0; i < directions; ++i) copy(device, *layer.mask, layer.in_time(*mask_, i));
  }

  // `access` is how the gates and the new state are used.
  void run(int64_t step, Binding (*access)(const View&), std::initializer_list<Binding> more) {
    if (parameters_.threads == 0) return;
    View old_output = history_.outputs.select(0, step);
    std::vector<Binding> bindings{reads(mask_ ? mask_->select(0, step) : old_output),
                                  access(history_.gates.select(0, step)), reads(old_output),
                                  reads(history_.states.select(0, step)),
                                  access(history_.states.select(0, step + 1))};
    bindings.insert(bindings.end(), more);
    launch(device_, *program_, bindings, parameters_, parameters_.threads,
           512.0 * static_cast<double>(parameters_.threads));
  }

 private:
  Device& device_;
  const RecurrentHistory& history_;
  const hal::Shader* program_;
  RecurrentParameters parameters_;
  std::optional<Scratch> mask_;
};

// out[steps, batch, .] = sequence × matrix.
void project_steps(Device& device, const View& sequence, const View& matrix, const View& out,
                   const Epilogue* epilogue = nullptr) {
  matmul(device, sequence, matrix.broadcast_to({out.shape[0], matrix.shape[0], matrix.shape[1]}),
         out, epilogue);
}

// The sum, over steps and examples, of the outer products of two sequences.
void correlate_steps(Device& device, const View& rows, const View& columns, const View& out) {
  if (out.strides[1] != 1 && out.strides[0] == 1) {
    return correlate_steps(device, columns, rows, out.permute({1, 0}));
  }
  gemm(device, {rows.permute({2, 0, 1}), columns, out});
}

void sum_steps(Device& device, const View& taken, const View& out) {
  Scratch sums(device, out.dtype, out.shape);
  reduce(device, Reducer::kSum, taken, {true, false, true, false}, sums);
  copy(device, sums, out);
}

}  // namespace

View RecurrentLayer::in_time(const View& taken, int64_t direction) const {
  View own = taken.select(1, direction);
  return direction < first_reversed ? own : own.reverse(0);
}

View RecurrentLayer::output(int64_t direction) const {
  return in_time(history.outputs.slice(0, 1, x.shape[0]), direction);
}

RecurrentCarry RecurrentLayer::last() const {
  View state = history.states.select(0, x.shape[0]);
  return {history.outputs.select(0, x.shape[0]),
          cell == Cell::kLstm ? std::optional(state) : std::nullopt};
}

void run_recurrent(Device& device, const RecurrentLayer& layer, const RecurrentCarry& first) {
  const auto& [gates, outputs, states] = layer.history;
  const RecurrentWeights& weights = layer.weights;
  copy(device, first.output, outputs.select(0, 0));
  if (first.state) copy(device, *first.state, states.select(0, 0));
  auto project = [&](int64_t direction, const Epilogue* epilogue) {
    project_steps(device, layer.x, weights.input.select(0, direction),
                  layer.in_time(gates, direction), epilogue);
  };
  if (gates.shape[1] == 1) {
    with_bias(device, gates, {weights.input_bias.select(0, 0)},
              [&](const Epilogue* epilogue) { project(0, epilogue); });
  } else {
    for (int64_t i = 0; i < gates.shape[1]; ++i) project(i, nullptr);
    Bias{weights.input_bias.unsqueeze(1)}.apply(device, gates);
  }
  Cells cells(device, layer, "forward");
  Scratch recalled(device, gates.dtype, Dims(gates.shape.begin() + 1, gates.shape.end()));
  for (int64_t step = 0; step < gates.shape[0]; ++step) {
    matmul(device, outputs.select(0, step), weights.recurrent, recalled);
    cells.run(step, writes,
              {writes(outputs.select(0, step + 1)), reads(recalled),
               reads(weights.recurrent_bias.value_or(recalled))});
  }
}

void recurrent_gradient(Device& device, const RecurrentLayer& layer, const RecurrentGradients& d) {
  const auto& [gates, outputs, states] = layer.history;
  DType dtype = gates.dtype;
  int64_t steps = gates.shape[0];
  Scratch d_given(device, dtype, gates.shape);
  std::optional<Scratch> apart;
  if (gates_of(layer.cell) == 3) apart.emplace(device, dtype, gates.shape);
  const View& d_recalled = apart ? *apart : d_given;

  Scratch through = converted(device, d.last.output, dtype), past(device, dtype, through.shape);
  fill(device, past);
  std::optional<Scratch> d_state;
  if (d.last.state) d_state = converted(device, *d.last.state, dtype);
  Cells cells(device, layer, "backward");
  for (int64_t step = steps - 1; step >= 0; --step) {
    cells.run(step, reads,
              {reads(d.outputs.select(0, step)), reads(through), writes(past),
               writes(d_state ? *d_state : past), writes(d_given.select(0, step)),
               writes(d_recalled.select(0, step))});
    matmul(device, d_recalled.select(0, step), layer.weights.recurrent.permute({0, 2, 1}), through);
  }
  map(device, "AddV2", {through, past}, d.first.output);
  if (d_state) copy(device, *d_state, *d.first.state);

  sum_steps(device, d_given, d.weights.input_bias);
  if (d.weights.recurrent_bias) sum_steps(device, d_recalled, *d.weights.recurrent_bias);
  for (int64_t i = 0; i < gates.shape[1]; ++i) {
    View d_sums = layer.in_time(d_given, i);
    correlate_steps(device, layer.x, d_sums, d.weights.input.select(0, i));
    correlate_steps(device, outputs.slice(0, 0, steps).select(1, i), d_recalled.select(1, i),
                    d.weights.recurrent.select(0, i));
    std::optional<Scratch> share;
    if (i > 0) share.emplace(device, dtype, d.x.shape);
    project_steps(device, d_sums, layer.weights.input.select(0, i).permute({1, 0}),
                  share ? *share : d.x);
    if (share) map(device, "AddV2", {d.x, *share}, d.x);
  }
}

}  // namespace tfdml
