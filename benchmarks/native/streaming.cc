// The cases that are bound by memory.
#include <algorithm>
#include <cmath>

#include "case.h"
#include "primitives/elementwise/map.h"
#include "primitives/generated/sweep.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/softmax.h"

namespace tfdml::benchmarks {
namespace {

constexpr int64_t kSide = 4096;

Case streaming(const char* name, int tensors, std::function<Workload(Device&, DType)> make) {
  return {name, 1.0 * tensors * kSide * kSide, false, make};
}

Workload add(Device& device, DType dtype) {
  auto a = data(device, dtype, {kSide, kSide}), b = data(device, dtype, a->view.shape),
       c = data(device, dtype, a->view.shape);
  return {{a, b, c},
          [=, &device] { map(device, "AddV2", {a->view, b->view}, c->view); },
          [=](int64_t i) { return a->values[i] + b->values[i]; }};
}

Workload transpose(Device& device, DType dtype) {
  auto a = data(device, dtype, {kSide, kSide}), b = data(device, dtype, a->view.shape);
  return {{a, b},
          [=, &device] { copy(device, a->view.permute({1, 0}), b->view); },
          [=](int64_t i) { return a->values[i % kSide * kSide + i / kSide]; }};
}

template <int kAxis>
Workload sum(Device& device, DType dtype) {
  auto a = data(device, dtype, {kSide, kSide}), b = data(device, dtype, {kSide});
  auto expected = [=](int64_t index) {
    double total = 0;
    for (int64_t i = 0; i < kSide; ++i)
      total += a->values[kAxis ? index * kSide + i : i * kSide + index];
    return total;
  };
  return {{a, b},
          [=, &device] { reduce_axis(device, Reducer::kSum, a->view, kAxis, b->view); },
          expected};
}

Workload softmax_of_rows(Device& device, DType dtype) {
  auto a = data(device, dtype, {kSide, kSide}), b = data(device, dtype, a->view.shape);
  auto expected = [=](int64_t index) {
    double total = 0;
    for (int64_t i = 0; i < kSide; ++i) total += std::exp(a->values[index / kSide * kSide + i]);
    return std::exp(a->values[index]) / total;
  };
  return {{a, b}, [=, &device] { softmax(device, a->view, false, b->view); }, expected};
}

// Batch norm's last step and the activation after it, over 256 channels.
Workload scale_and_shift(Device& device, DType dtype) {
  constexpr int64_t kChannels = 256;
  auto x = data(device, dtype, {kSide * kSide / kChannels, kChannels}),
       y = data(device, dtype, x->view.shape);
  auto scale = data(device, dtype, {kChannels}), shift = data(device, dtype, {kChannels});
  Routine body{x->view.shape};
  int scaled = body.apply("Mul", {body.load({x->view}), body.load({scale->view})});
  body.store(body.apply("Relu", {body.apply("AddV2", {scaled, body.load({shift->view})})}),
             {y->view});
  auto run = [=, &device] { sweep(device, {{body}}); };
  auto expected = [=](int64_t i) {
    return std::max(x->values[i] * scale->values[i % kChannels] + shift->values[i % kChannels],
                    0.f);
  };
  return {{x, scale, shift, y}, run, expected};
}

// The shape of an optimizer's update: a mean square, and a step that is divided by its root.
Workload update(Device& device, DType dtype) {
  auto slope = data(device, dtype, {kSide, kSide});
  auto like_it = [&] { return data(device, dtype, slope->view.shape); };
  auto weights = like_it(), new_squares = like_it(), new_weights = like_it(), roots = like_it();
  Routine body{slope->view.shape};
  auto with = [&](const char* formula, int value, double number) {
    return body.apply(formula, {value, body.literal(dtype, number)});
  };
  int gradient = body.load({slope->view}), old = body.apply("Square", {body.load({roots->view})});
  int change = with("Mul", body.apply("Sub", {body.apply("Square", {gradient}), old}), 0.25);
  int square = body.apply("AddV2", {old, change});
  int step = body.apply("RealDiv", {gradient, with("AddV2", body.apply("Sqrt", {square}), 0.5)});
  int moved = body.apply("Sub", {body.load({weights->view}), with("Mul", step, 0.125)});
  body.store(square, {new_squares->view});
  body.store(moved, {new_weights->view});
  auto run = [=, &device] { sweep(device, {{body}}); };
  auto expected = [=](int64_t i) {
    double square = 0.75 * std::pow(roots->values[i], 2) + 0.25 * std::pow(slope->values[i], 2);
    return weights->values[i] - 0.125 * slope->values[i] / (std::sqrt(square) + 0.5);
  };
  return {{roots, slope, weights, new_squares, new_weights}, run, expected};
}

}  // namespace

std::vector<Case> streaming_cases() {
  return {streaming("elementwise/add", 3, add),
          streaming("fused/scale-and-shift", 2, scale_and_shift),
          streaming("fused/update", 5, update),
          streaming("transpose/square", 2, transpose),
          streaming("reduce/rows", 1, sum<1>),
          streaming("reduce/columns", 1, sum<0>),
          streaming("reduce/softmax", 2, softmax_of_rows)};
}

}  // namespace tfdml::benchmarks
