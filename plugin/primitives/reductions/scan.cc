#include "primitives/reductions/scan.h"

#include <optional>

#include "primitives/launch.h"
#include "primitives/reductions/teams.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

void running_product(Device& device, const View& input, const View& output,
                     const ScanOptions& options) {
  constexpr int64_t kMostSteps = 1024;
  int64_t length = input.shape[1], lines = input.shape[0] * input.shape[2];
  Scratch carries(device, accumulator_of(input.dtype), {lines});
  for (int64_t begin = 0; begin < length; begin += kMostSteps) {
    int64_t end = std::min(length, begin + kMostSteps);
    launch(device, shader({"running_product", name_of(input.dtype)}),
           {reads(input), writes(carries), writes(output)},
           RunningProductParameters{input.shape[2], lines, length, begin, end, options.exclusive,
                                    options.reverse},
           lines, 32 * std::max<int64_t>(lines, 64) * (end - begin));
  }
}

}  // namespace

void scan(Device& device, Scanner scanner, const View& input, int axis, const View& output,
          const ScanOptions& options) {
  require(output.is_dense() && output.shape == input.shape && output.dtype == input.dtype);
  if (input.empty()) return;
  Dims sizes = input.fold(axis, axis + 1).shape;
  if (scanner == Scanner::kProduct &&
      (is_shader_float(input.dtype) || input.dtype == DType::kFloat64)) {
    narrow(input.elements());
    return running_product(device, input.reshape(sizes), output, options);
  }
  int64_t outer = sizes[0], length = sizes[1], inner = sizes[2];
  // Chunks read the input twice, which pays unless whole lines fill the device and coalesce.
  bool wide = inner >= 16 && outer * inner >= 1 << 14;
  // A member's elements are neighbours, so with many steps a team's reads lie far apart.
  int64_t most_steps = wide ? 512 : device.features().software ? 64 : 16;
  Teams teams = plan_teams(device, outer, length, inner, {.most_steps = most_steps});
  int64_t chunks = teams.chunks.value;
  ScanParameters parameters{teams, scanner, options.exclusive, options.reverse};

  std::optional<Scratch> carries;
  auto run = [&](bool totals_only) {
    parameters.totals_only = totals_only;
    launch(device, shader({"scan", name_of(input.dtype)}),
           {reads(input), writes(carries ? *carries : output), writes(output)}, parameters,
           threads_of(teams), work_of(teams) * (scanner == Scanner::kLogSumExp ? 16 : 4));
  };
  if (chunks > 1) {
    carries.emplace(device, accumulator_of(input.dtype), Dims{outer, chunks, inner});
    run(true);
    scan(device, scanner, *carries, 1, *carries);
  }
  run(false);
}

}  // namespace tfdml
