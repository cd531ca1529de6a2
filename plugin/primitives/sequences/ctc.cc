#include "primitives/sequences/ctc.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "primitives/elementwise/map.h"
#include "primitives/indexing/gather.h"
#include "primitives/indexing/scatter.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/softmax.h"

namespace tfdml {
namespace {

constexpr float kImpossible = -std::numeric_limits<float>::infinity();

template <class Value>
Scratch uploaded(Device& device, DType dtype, const Dims& shape, const std::vector<Value>& values) {
  Scratch result(device, dtype, shape);
  device.memory.upload(result.address, values.data(), result.bytes());
  return result;
}

// A path moves through states: the labels, with a blank before and after each. Each table has the
// logarithm of 1 or 0 for each state of each example. Its first half is for the paths from the
// start, and its second for those from the end, with the states in reverse.
struct Lattice {
  Lattice(const CtcProblem& problem, int64_t classes, int64_t steps, int64_t width)
      : rows(problem.examples.size() * width, -1),
        first_steps(2 * problem.examples.size()),
        starts(2 * rows.size(), kImpossible),
        stays(starts),
        skips(starts) {
    int64_t batch = std::ssize(problem.examples);
    for (int64_t b = 0; b < batch; ++b) {
      const auto& [labels, length] = problem.examples[b];
      int64_t count = 2 * std::ssize(labels) + 1;
      lengths.push_back(static_cast<int32_t>(length));
      first_steps[batch + b] = static_cast<int32_t>(steps - length);
      for (int64_t s = 0; s < count; ++s) {
        int64_t forward = b * width + s, backward = (batch + b + 1) * width - 1 - s;
        bool is_label = s % 2;
        auto may_skip_to = [&](int64_t other) {
          return is_label && other > 0 && other < count &&
                 !(problem.merges_repeats && labels[other / 2] == labels[s / 2]);
        };
        rows[forward] = narrow(b * classes + (is_label ? labels[s / 2] : problem.blank));
        if (s < 2) starts[forward] = 0;
        if (s >= count - 2) starts[backward] = 0;
        if (!is_label || problem.merges_repeats) stays[forward] = stays[backward] = 0;
        if (may_skip_to(s - 2)) skips[forward] = 0;
        if (may_skip_to(s + 2)) skips[backward] = 0;
      }
    }
  }

  std::vector<int32_t> rows;  // Of each state's class, among those of all examples.
  std::vector<int32_t> lengths, first_steps;
  std::vector<float> starts, stays, skips;
};

}  // namespace

void ctc_loss(Device& device, const CtcProblem& problem, const View& logits, const View& loss,
              const View& gradient) {
  constexpr DType kFloat = DType::kFloat32, kInteger = DType::kInt32;
  int64_t steps = logits.shape[0], batch = logits.shape[1], classes = logits.shape[2], width = 2;
  if (logits.empty()) return fill(device, loss);
  for (const CtcExample& each : problem.examples) {
    width = std::max(width, 2 * std::ssize(each.labels) + 1);
  }
  Lattice lattice(problem, classes, steps, width);
  Scratch rows = uploaded(device, kInteger, {batch * width}, lattice.rows);
  Scratch lengths = uploaded(device, kInteger, {batch}, lattice.lengths);
  Scratch first_steps = uploaded(device, kInteger, {2, batch, 1}, lattice.first_steps);
  Scratch starts = uploaded(device, kFloat, {2, batch, width}, lattice.starts);
  Scratch stays = uploaded(device, kFloat, starts.shape, lattice.stays);
  Scratch skips = uploaded(device, kFloat, starts.shape, lattice.skips);

  softmax(device, logits.reshape({steps * batch, classes}), true,
          gradient.reshape({steps * batch, classes}));
  Scratch by_class = converted(device, gradient.permute({1, 2, 0}), kFloat);
  Scratch by_state(device, kFloat, {batch, width, steps});
  gather(device, by_class.reshape({batch * classes, steps}), rows,
         by_state.reshape({batch * width, steps}));

  // The log-probability of all paths to each state at each step, both ways at once. It starts as
  // that of the state's own class. Two impossible states come first, for the others to look back
  // to.
  Scratch padded(device, kFloat, {steps + 1, 2, batch, width + 2});
  fill(device, padded, element_of(std::bit_cast<uint32_t>(kImpossible)));
  View paths = padded.slice(0, 1, steps).slice(3, 2, width), emitted = by_state.permute({2, 0, 1});
  View from_start = paths.select(1, 0), from_end = paths.select(1, 1).reverse(0).reverse(2);
  copy(device, emitted, from_start);
  copy(device, emitted, from_end);
  for (int64_t step = 0; step < steps; ++step) {
    View now = paths.select(0, step);
    auto before = [&](int back) { return padded.select(0, step).slice(2, 2 - back, width); };
    map(device, "CTCStep",
        {now, before(0), before(1), before(2), starts, stays, skips, first_steps}, now,
        {{narrow(step)}});
  }

  map(device, "CTCTotal",
      {from_end.select(0, 0).select(1, 0), from_end.select(0, 0).select(1, 1), lengths}, loss);
  map(device, "CTCShare", {from_start, from_end, emitted, loss.unsqueeze(1)}, emitted);
  fill(device, by_class);
  scatter(device, Combiner::kAdd, rows, by_state.reshape({batch * width, steps}),
          by_class.reshape({batch * classes, steps}));
  Scratch times = iota(device, steps);
  map(device, "CTCGradient",
      {gradient, by_class.permute({2, 0, 1}), times.reshape({steps, 1, 1}), lengths.unsqueeze(1)},
      gradient);
}

}  // namespace tfdml
