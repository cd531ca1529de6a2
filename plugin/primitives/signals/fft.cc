#include "primitives/signals/fft.h"

#include <algorithm>
#include <optional>

#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/signals/fft_parameters.h"

namespace tfdml {
namespace {

// Where a transform's points are not neighbours in memory, a group needs several side by side.
constexpr int64_t kMostStridedPoints = kFftTile / 4;

// Largest first. Null if the length has a factor that the shader has no butterfly for.
std::optional<Dims> radices_of(int64_t length) {
  Dims radices;
  for (int64_t radix : {7, 5, 4, 3, 2}) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return length == 1 ? std::optional(radices) : std::nullopt;
}

// The points of each pass: as few passes as fit a group, and of like sizes.
Dims plan_fft_passes(int64_t length, int64_t inner) {
  if (inner == 1 && length <= int64_t{kFftTile}) return {length};
  for (size_t count = 1;; ++count) {
    Dims passes(count, 1), radices = *radices_of(length);
    for (int64_t radix : radices) *std::ranges::min_element(passes) *= radix;
    if (std::ranges::max(passes) <= kMostStridedPoints) return passes;
  }
}

// One end of a transform along the middle axis of a dense [outer, length, inner].
struct FftEnd {
  View view;
  LineFormat format = LineFormat::kComplex;
  int64_t count = view.shape[1];
  std::optional<View> weights = {};

  FftLines lines() const { return {format, view.shape[1], count, weights.has_value()}; }
};

struct FftJob {
  FftEnd source, target;
  int64_t length, period;
  bool inverse = false;
  double scale = 1;
};

float one_over(int64_t count) { return static_cast<float>(1 / static_cast<double>(count)); }

void run_fft_pass(Device& device, const FftJob& job, int64_t points, int64_t earlier_points) {
  const View &source = job.source.view, &target = job.target.view;
  int64_t inner = source.shape[2], per_line = job.length / points;
  int64_t transforms = source.shape[0] * per_line * inner;
  int64_t side_by_side = std::min(int64_t{kFftTile} / points, transforms);
  narrow(std::max(source.elements(), target.elements()));
  Dims radices = *radices_of(points);
  FftParameters parameters{.points = points,
                           .side_by_side = side_by_side,
                           .inner = inner,
                           .per_line = per_line,
                           .earlier_points = earlier_points,
                           .source = job.source.lines(),
                           .target = job.target.lines(),
                           .transforms = transforms,
                           .stage_count = std::ssize(radices),
                           .period = job.period,
                           .sign = job.inverse ? -1.0f : 1.0f,
                           .scale = static_cast<float>(job.scale),
                           .step = one_over(points),
                           .joint_step = one_over(points * earlier_points)};
  int64_t stride = points;
  for (size_t i = 0; i < radices.size(); ++i) {
    parameters.stages[i] = {radices[i], stride /= radices[i]};
  }
  const hal::Shader& program = shader({"fft"});
  launch(device, program,
         {reads(source), reads(job.source.weights.value_or(source)),
          reads(job.target.weights.value_or(source)), writes(target)},
         parameters, ceil_div(transforms, side_by_side) * program.group_size,
         32 * transforms * points * (2 + std::ssize(radices)));
}

Scratch complex_lines_like(Device& device, const View& view, int64_t length) {
  return {device, DType::kComplex64, {view.shape[0], length, view.shape[2]}};
}

void run_mixed_radix(Device& device, const FftJob& job) {
  std::optional<Scratch> partial;
  int64_t earlier_points = 1;
  for (int64_t points : plan_fft_passes(job.length, job.source.view.shape[2])) {
    FftJob pass = job;
    if (partial) pass.source = {*partial};
    std::optional<Scratch> next;
    if (earlier_points * points < job.length) {
      next = complex_lines_like(device, job.source.view, job.length);
      pass.target = {*next};
      pass.scale = 1;
    }
    run_fft_pass(device, pass, points, earlier_points);
    earlier_points *= points;
    partial = std::move(next);
  }
}

// At most a third longer than need be.
int64_t convolution_length(int64_t least) {
  int64_t best = INT64_MAX;
  for (int64_t length : {1, 3, 5}) {
    while (length < least) length *= 2;
    best = std::min(best, length);
  }
  return best;
}

// As 2jk = j² + k² - (k - j)², a transform is a convolution with a chirp, between two products by
// its conjugate. The convolution is done by transforms of a convenient length.
void run_bluestein(Device& device, const FftJob& job) {
  int64_t length = convolution_length(2 * job.length - 1);
  Scratch chirp(device, DType::kComplex64, {1, length, 1});
  Scratch filter = complex_lines_like(device, chirp, length);
  Scratch response = complex_lines_like(device, chirp, length);
  map(device, "Chirp", DType::kComplex64, {}, {chirp, filter},
      {{narrow(job.length), narrow(length), one_over(2 * job.length), job.inverse ? -1.0f : 1.0f}});
  run_mixed_radix(device, {{filter}, {response}, length, length, false, one_over(length)});

  Scratch spectra = complex_lines_like(device, job.source.view, length);
  FftJob there{job.source, {spectra}, length, job.period};
  FftJob back{{spectra}, job.target, length, job.period, true, job.scale};
  there.source.weights = back.target.weights = chirp;
  there.target.weights = response;
  run_mixed_radix(device, there);
  run_mixed_radix(device, back);
}

void fft_along(Device& device, const View& input, int axis, int64_t length, bool inverse,
               const View& output) {
  auto format_of = [](const View& view, const View& other) {
    if (view.dtype == DType::kFloat32) return LineFormat::kReal;
    return other.dtype == DType::kFloat32 ? LineFormat::kHalf : LineFormat::kComplex;
  };
  FftJob job{{input.fold(axis, axis + 1), format_of(input, output), length},
             {output.fold(axis, axis + 1), format_of(output, input)},
             length,
             length,
             inverse,
             inverse ? one_over(length) : 1};
  (radices_of(length) ? run_mixed_radix : run_bluestein)(device, job);
}

}  // namespace

void fft(Device& device, const View& input, const Dims& lengths, bool inverse, const View& output) {
  if (output.empty()) return;
  int last = input.rank() - 1, first = input.rank() - static_cast<int>(lengths.size());
  View source = input;
  for (int axis = first; axis < last; ++axis) source = source.slice(axis, 0, lengths[axis - first]);
  std::optional<Scratch> partial;
  if (!source.is_dense()) source = partial.emplace(converted(device, source, source.dtype));

  // The last axis is the one that is real, so it goes first or last.
  for (int step = 0; step <= last - first; ++step) {
    int axis = inverse ? first + step : last - step;
    Dims shape = source.shape;
    shape[axis] = output.shape[axis];
    std::optional<Scratch> next;
    if (step < last - first) next.emplace(device, DType::kComplex64, shape);
    const View& target = next ? *next : output;
    fft_along(device, source, axis, lengths[axis - first], inverse, target);
    source = target;
    partial = std::move(next);
  }
}

}  // namespace tfdml
