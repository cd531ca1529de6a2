#include "primitives/reduce.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "primitives/copy.h"
#include "primitives/launch.h"

namespace tfdml {
namespace {

constexpr int64_t kGroupSize = 64;
// Short chains keep threads brief, and rounding errors small.
constexpr int64_t kMostSteps = 256;
constexpr int64_t kThreadsToFillDevice = 1 << 16;

// Mirrors shaders/reduce_pass.slang.
struct Pass {
  Divisor inner, chunks;
  int32_t threads, length, steps, interleave_log2, full_length;
  uint32_t first = 0, last = 0, norm = 0;
  float divisor = 1;
  uint32_t joins_lanes = 0;

  // The sizes count pieces of `width` elements.
  Pass(const Device& device, int64_t outer_size, int64_t axis_size, int64_t inner_size,
       int64_t width = 1) {
    int64_t total = outer_size * axis_size * inner_size;
    // A GPU reads well only where neighbouring threads read neighbouring elements.
    int64_t lanes = std::bit_floor<uint64_t>(
        std::max<int64_t>((device.is_software() ? 8 : 32 / width) / inner_size, 1));
    bool scattered =
        lanes * width > 4 && total * width > kThreadsToFillDevice && !device.is_software();
    int64_t step_count = axis_size, chunk_count = 1;
    if (axis_size > (scattered ? 64 / width : kMostSteps)) {
      double passes = std::ceil(std::log2(axis_size) / std::log2(kMostSteps));
      auto even = static_cast<int64_t>(std::ceil(std::pow(axis_size, 1 / std::max(passes, 2.0))));
      step_count = std::min(std::max(total / kThreadsToFillDevice, even), kMostSteps);
      int64_t blocks = ceil_div(axis_size, step_count * lanes);
      step_count = ceil_div(axis_size, blocks * lanes);
      chunk_count = blocks * lanes;
    } else {
      lanes = 1;
    }
    inner = inner_size;
    chunks = chunk_count;
    threads = narrow(outer_size * chunk_count * inner_size);
    length = full_length = narrow(axis_size);
    steps = narrow(step_count);
    interleave_log2 = std::countr_zero<uint64_t>(lanes);
  }

  int64_t groups() const { return ceil_div(threads, kGroupSize); }
  int64_t work() const { return int64_t{threads} * (steps + 4) * 8; }
};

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
                const View& output, float divisor, const View* peaks) {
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
    Pass pass(device, product(std::span(sizes).first(axis)), sizes[axis] / (along ? width : 1),
              sizes.back() / written, width);
    pass.joins_lanes = along;
    sizes[axis] = pass.chunks.value;
    if (sizes[axis] == 1) {
      sizes[axis - 1] *= sizes.back();
      sizes.resize(axis);
    }
    pass.first = first;
    pass.last = sizes.size() == 1;
    pass.norm = reducer == Reducer::kNorm ? 2 : reducer == Reducer::kSumOfSquares;
    pass.divisor = divisor;

    std::optional<Scratch> next;
    if (!pass.last) next.emplace(device, accumulator_of(input.dtype), Dims{pass.threads * written});
    const View& target = next ? *next : output;
    require(target.elements() == pass.threads * written);
    bool shifted = first && peaks;
    launch(device,
           shader({"reduce", shifted ? "exponentials" : shader_name(reducer), name_of(source.dtype),
                   name_of(target.dtype), quads ? "4" : "1"}),
           {reads(source), writes(target), reads(shifted ? *peaks : source)}, pass, pass.groups(),
           pass.work() * width);
    source = target;
    partial = std::move(next);
  }
}

}  // namespace

void reduce(Device& device, Reducer reducer, const View& input, const std::vector<bool>& axes,
            const View& output, float divisor) {
  if (!input.is_dense()) {
    return reduce(device, reducer, converted(device, input, input.dtype), axes, output, divisor);
  }
  run_passes(device, reducer, input, axes, output, divisor, nullptr);
}

void sum_exponentials(Device& device, const View& rows, const View& peaks, const View& sums) {
  if (!rows.is_dense()) {
    return sum_exponentials(device, converted(device, rows, rows.dtype), peaks, sums);
  }
  run_passes(device, Reducer::kSum, rows, {false, true}, sums, 1, &peaks);
}

void arg_reduce(Device& device, Reducer reducer, const View& input, int axis, const View& output) {
  Dims sizes = input.fold(axis, axis + 1).shape;
  require(sizes[1] > 0 && output.is_dense() && output.elements() == sizes[0] * sizes[2]);
  if (output.empty()) return;
  std::optional<Scratch> candidates;
  int64_t length = sizes[1];
  do {
    Pass pass(device, sizes[0], length, sizes[2]);
    pass.full_length = narrow(sizes[1]);
    pass.first = !candidates;
    length = pass.chunks.value;
    std::optional<Scratch> next;
    if (length > 1) next.emplace(device, DType::kInt32, Dims{pass.threads});
    const View& target = next ? *next : output;
    launch(
        device,
        shader({"arg_reduce", shader_name(reducer), name_of(input.dtype), name_of(target.dtype)}),
        {reads(input), reads(candidates ? *candidates : input), writes(target)}, pass,
        pass.groups(), pass.work());
    candidates = std::move(next);
  } while (candidates);
}

}  // namespace tfdml
