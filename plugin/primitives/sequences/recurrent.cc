#include "primitives/sequences/recurrent.h"

#include <algorithm>

#include "primitives/cuts.h"
#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

// Takes a layer through its steps, in either order.
class Recurrence {
 public:
  Recurrence(Device& device, const RecurrentLayer& layer, bool is_backward)
      : device_(device),
        history_(layer.history),
        is_backward_(is_backward),
        weights_(is_backward ? transposed(layer.weights.recurrent) : layer.weights.recurrent) {
    const Dims& shape = history_.outputs.shape;
    const std::optional<View>& bias = layer.weights.recurrent_bias;
    int64_t directions = shape[1], batch = shape[2], units = shape[3];
    int64_t depth = weights_.shape[1], width = weights_.shape[2];
    bool quads = units % 4 == 0 && (!bias || reads_as_quads(*bias, 1)) &&
                 std::ranges::all_of(std::array{history_.gates, history_.outputs, history_.states},
                                     starts_on_quad);
    // A large batch fills the tiles of a product of its own, and a software adapter's barriers are
    // dear.
    constexpr int64_t kMostRows = 1024;
    multiplies_ = units > 0 && units % 4 == 0 && std::max(depth, width) <= kWidestRecurrence &&
                  directions * batch <= kMostRows && !device.features().software;
    program_ = &shader({"recurrent", is_backward ? "backward" : "forward", name_of(layer.x.dtype),
                        multiplies_ ? "steps"
                        : quads     ? "4"
                                    : "1"});
    int64_t splits = multiplies_ ? std::min(kWidestRecurrence / width, ceil_div(depth, 16)) : 1;
    parameters_ = {.columns = std::max<int64_t>(quads ? units / 4 : units, 1),
                   .batch = std::max<int64_t>(batch, 1),
                   .batch_quads = std::max<int64_t>(ceil_div(batch, 4), 1),
                   .product_quads = std::max<int64_t>(width / 4, 1),
                   .rows = directions * batch,
                   .units = units,
                   .gates = gates_of(layer.cell),
                   .cell = layer.cell,
                   .is_masked = layer.mask.has_value(),
                   .has_bias = bias.has_value(),
                   .bias_stride = bias ? bias->strides[0] : 0,
                   .product_columns = width,
                   .product_depth = depth,
                   .splits = splits,
                   .split_depth = ceil_div(depth, 4 * splits) * 4};
    if (multiplies_ && !(weights_.is_dense() && starts_on_quad(weights_))) {
      weights_ = packed_.emplace(converted(device, weights_, weights_.dtype));
    }
    if (!layer.mask) return;
    mask_.emplace(device, DType::kBool, Dims{shape[0] - 1, directions, batch});
    for (int64_t i = 0; i < directions; ++i) copy(device, *layer.mask, layer.in_time(*mask_, i));
  }

  // Each step's `factors` times the weights make the `product`: before its cells, or in the
  // gradient after them. `own` gives the other bindings for some steps.
  void run(const View& factors, const View& product,
           const std::function<std::vector<Binding>(int64_t first, int64_t count)>& own) {
    // One group's work must stay well within a submission, on the slowest card.
    constexpr int64_t kMostMultiplyAdds = 1 << 25;
    if (product.empty()) return;
    int64_t steps = history_.gates.shape[0], of_a_step = 4 * weights_.shape[1] * weights_.shape[2];
    int64_t most = multiplies_ ? std::clamp<int64_t>(kMostMultiplyAdds / of_a_step, 1, 256) : 1;
    if (is_too_long(device_, history_.gates)) {
      auto fitting = static_cast<int64_t>(device_.memory.longest_part()) * steps;
      most = std::clamp<int64_t>(fitting / history_.gates.bytes(), 1, most);
    }
    for (int64_t done = 0; done < steps; done += most) {
      int64_t count = std::min(most, steps - done),
              first = is_backward_ ? steps - done - count : done;
      auto access = is_backward_ ? reads : writes;
      View outputs = history_.outputs.slice(0, first, count + 1);
      std::vector<Binding> bindings{reads(mask_ ? mask_->slice(0, first, count) : outputs),
                                    access(history_.gates.slice(0, first, count)), access(outputs),
                                    access(history_.states.slice(0, first, count + 1))};
      std::ranges::copy(own(first, count), std::back_inserter(bindings));
      parameters_.turns = count;
      if (multiplies_) {
        if (is_backward_) bindings.push_back(writes(product));
        bindings.push_back(reads(weights_));
        int64_t groups = product.shape[0] * parameters_.batch_quads.value;
        launch(device_, *program_, bindings, parameters_, groups * kRecurrenceGroupSize,
               static_cast<double>(groups * count * (4 * of_a_step + (1 << 18))));
        continue;
      }
      bindings.push_back(reads(product));
      if (!is_backward_) matmul(device_, factors.select(0, first), weights_, product);
      int64_t threads = product.shape[0] * product.shape[1] * parameters_.columns.value;
      launch(device_, *program_, bindings, parameters_, threads,
             512.0 * static_cast<double>(threads));
      if (is_backward_) matmul(device_, factors.select(0, first), weights_, product);
    }
  }

 private:
  Device& device_;
  const RecurrentHistory& history_;
  const bool is_backward_;
  View weights_;
  bool multiplies_;  // Whether the cells' shader does.
  const hal::Shader* program_;
  RecurrentParameters parameters_;
  std::optional<Scratch> mask_, packed_;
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
  RecurrentLayer stepped = layer;
  if (layer.cell == Cell::kLstm && !weights.recurrent_bias && weights.input_bias.strides[1] == 1) {
    // Its gates add the two products alike, so the cells can add this bias at no cost.
    stepped.weights.recurrent_bias = weights.input_bias;
    for (int64_t i = 0; i < gates.shape[1]; ++i) project(i, nullptr);
  } else if (gates.shape[1] == 1) {
    with_bias(device, gates, {weights.input_bias.select(0, 0)},
              [&](const Epilogue* epilogue) { project(0, epilogue); });
  } else {
    for (int64_t i = 0; i < gates.shape[1]; ++i) project(i, nullptr);
    Bias{weights.input_bias.unsqueeze(1)}.apply(device, gates);
  }
  Scratch recalled(device, gates.dtype, Dims(gates.shape.begin() + 1, gates.shape.end()));
  Recurrence(device, stepped, false).run(outputs, recalled, [&](int64_t, int64_t) {
    return std::vector{reads(stepped.weights.recurrent_bias.value_or(weights.recurrent))};
  });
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
  Recurrence(device, layer, true).run(d_recalled, through, [&](int64_t first, int64_t count) {
    return std::vector{reads(d.outputs.slice(0, first, count)), writes(past),
                       writes(d_state ? *d_state : past), writes(d_given.slice(0, first, count)),
                       writes(d_recalled.slice(0, first, count))};
  });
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
