#include "primitives/reductions/reduce.h"

#include <optional>

#include "primitives/cuts.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/teams.h"
#include "primitives/signals/complex.h"

namespace tfdml {
namespace {

const char* shader_name(Reducer reducer) {
  constexpr const char* kNames[] = {"sum", "product", "max", "min", "all", "any", "sum", "sum"};
  return kNames[static_cast<int>(reducer)];
}

// Merges neighbouring axes of one kind, leaving [kept, reduced, kept, ..., kept].
Dims alternate(const Dims& shape, const std::vector<bool>& axes) {
  Dims sizes{1};
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) continue;
    if (axes[i] == (sizes.size() % 2 == 1)) sizes.push_back(1);
    sizes.back() *= shape[i];
  }
  if (sizes.size() == 1) sizes.push_back(1);
  if (sizes.size() % 2 == 0) sizes.push_back(1);
  return sizes;
}

// With `peaks`, it is the exponentials that are reduced.
void run_passes(Device& device, Reducer reducer, const View& input, const std::vector<bool>& axes,
                const View& output, int64_t divisor, const View* peaks) {
  require(output.is_dense());
  if (output.empty()) return;
  Dims sizes = input.empty() ? Dims{output.elements(), 0, 1} : alternate(input.shape, axes);
  // An empty input is never read, but something must be bound.
  View source = input.empty() ? View::dense(output.address, input.dtype, {}) : input;
  std::optional<Scratch> partial;

  for (bool first = true; sizes.size() > 1; first = false) {
    // The innermost reduced axis, so that each pass sees [outer, axis, inner].
    size_t axis = sizes.size() - 2;
    bool along = sizes.back() == 1;
    bool quads = accumulator_of(source.dtype) == DType::kFloat32 && starts_on_quad(source) &&
                 (along ? sizes[axis] % 4 == 0 : sizes.back() % 4 == 0 && starts_on_quad(output));
    int64_t width = quads ? 4 : 1, written = along ? 1 : width;
    int64_t outer = product(std::span(sizes).first(axis));
    Teams teams =
        plan_teams(device, outer, sizes[axis] / (along ? width : 1), sizes.back() / written);
    int64_t results = outer * teams.chunks.value * sizes.back();
    sizes[axis] = teams.chunks.value;
    if (sizes[axis] == 1) {
      sizes[axis - 1] *= sizes.back();
      sizes.resize(axis);
    }
    bool last = sizes.size() == 1;
    Norm norm = reducer == Reducer::kNorm           ? Norm::kEuclidean
                : reducer == Reducer::kSumOfSquares ? Norm::kSumOfSquares
                                                    : Norm::kNone;

    std::optional<Scratch> next;
    if (!last) next.emplace(device, accumulator_of(input.dtype), Dims{results});
    const View& target = next ? *next : output;
    require(target.elements() == results);
    bool shifted = first && peaks;
    launch(device,
           shader({"reduce", shifted ? "exponentials" : shader_name(reducer), name_of(source.dtype),
                   name_of(target.dtype), quads ? "4" : "1"}),
           {reads(source), writes(target), reads(shifted ? *peaks : source)},
           ReduceParameters{teams, first, last, norm, divisor, along}, threads_of(teams),
           work_of(teams) * width);
    source = target;
    partial = std::move(next);
  }
}

void reduce_halves(Device& device, Reducer reducer, const View& input, const Cut& cut,
                   const std::vector<bool>& axes, const View& output, int64_t divisor) {
  Dims shape = input.shape;
  for (size_t axis = 0; axis < axes.size(); ++axis) shape[axis] = axes[axis] ? 1 : shape[axis];
  if (!axes[cut.axis]) {
    for (int which : {0, 1}) {
      reduce(device, reducer, cut.half(input, which), axes, cut.half(output.reshape(shape), which),
             divisor);
    }
    return;
  }
  Scratch partials(device, accumulator_of(input.dtype), {2, output.elements()});
  for (int which : {0, 1}) {
    reduce(device, reducer, cut.half(input, which), axes, partials.select(0, which));
  }
  // Two a result, side by side, so that a further cut falls between results.
  reduce_axis(device, reducer == Reducer::kSumOfSquares ? Reducer::kSum : reducer,
              partials.permute({1, 0}), 1, output, divisor);
}

}  // namespace

void reduce(Device& device, Reducer reducer, const View& input, const std::vector<bool>& axes,
            const View& output, int64_t divisor) {
  if (!input.is_dense()) {
    return reduce(device, reducer, converted(device, input, input.dtype), axes, output, divisor);
  }
  if (input.dtype == DType::kComplex64 && reducer == Reducer::kSum) {
    std::vector<bool> with_parts = axes;
    with_parts.push_back(false);
    // On the CPU, the mean of no complex numbers is zero.
    return reduce(device, reducer, as_pairs(input), with_parts, as_pairs(output),
                  input.empty() ? 1 : divisor);
  }
  if (std::optional<Cut> cut = cut_for(device, input)) {
    return reduce_halves(device, reducer, input, *cut, axes, output, divisor);
  }
  run_passes(device, reducer, input, axes, output, divisor, nullptr);
}

void sum_exponentials(Device& device, const View& rows, const View& peaks, const View& sums) {
  if (!rows.is_dense()) {
    return sum_exponentials(device, converted(device, rows, rows.dtype), peaks, sums);
  }
  in_ranges_of_rows(device, {rows}, [&](int64_t first, int64_t count) {
    View own_peaks = peaks.slice(0, first, count);
    run_passes(device, Reducer::kSum, rows.slice(0, first, count), {false, true},
               sums.slice(0, first, count), 1, &own_peaks);
  });
}

void arg_reduce(Device& device, Reducer reducer, const View& input, int axis, const View& output) {
  Dims sizes = input.fold(axis, axis + 1).shape;
  require(sizes[1] > 0 && output.is_dense() && output.elements() == sizes[0] * sizes[2]);
  if (output.empty()) return;
  if (View lines = input.reshape(sizes); sizes[0] > 1 && is_too_long(device, lines)) {
    View places = output.reshape({sizes[0], sizes[2]});
    return in_ranges_of_rows(device, {lines}, [&](int64_t first, int64_t count) {
      arg_reduce(device, reducer, lines.slice(0, first, count), 1, places.slice(0, first, count));
    });
  }
  std::optional<Scratch> candidates;
  int64_t length = sizes[1];
  do {
    Teams teams = plan_teams(device, sizes[0], length, sizes[2]);
    length = teams.chunks.value;
    std::optional<Scratch> next;
    if (length > 1) next.emplace(device, DType::kInt32, Dims{sizes[0], length, sizes[2]});
    const View& target = next ? *next : output;
    launch(
        device,
        shader({"arg_reduce", shader_name(reducer), name_of(input.dtype), name_of(target.dtype)}),
        {reads(input), reads(candidates ? *candidates : input), writes(target)},
        ArgReduceParameters{teams, !candidates, sizes[1]}, threads_of(teams), work_of(teams));
    candidates = std::move(next);
  } while (candidates);
}

}  // namespace tfdml
