#include "primitives/scan.h"

#include <optional>

#include "primitives/launch.h"
#include "primitives/scratch.h"

namespace tfdml {

void scan(Device& device, Scanner scanner, const View& input, int axis, const View& output,
          const ScanOptions& options) {
  require(output.is_dense() && output.shape == input.shape && output.dtype == input.dtype);
  if (input.empty()) return;
  Dims sizes = input.fold(axis, axis + 1).shape;
  int64_t outer = sizes[0], length = sizes[1], inner = sizes[2];
  // Chunks read the input twice, which pays unless whole lines fill the device and coalesce.
  bool wide = inner >= 16 && outer * inner >= 1 << 14;
  int64_t steps = length <= (wide ? 512 : 64) ? length : 32, chunks = ceil_div(length, steps);
  narrow(input.elements());
  struct {
    Divisor inner, chunks;
    int32_t threads, length, steps;
    Scanner scanner;
    int32_t exclusive, reverse, totals_only;
  } parameters{inner,
               chunks,
               narrow(outer * chunks * inner),
               narrow(length),
               narrow(steps),
               scanner,
               options.exclusive,
               options.reverse,
               false};

  std::optional<Scratch> carries;
  auto run = [&](bool totals_only) {
    parameters.totals_only = totals_only;
    launch(device, shader({"scan", name_of(input.dtype)}),
           {reads(input), writes(carries ? *carries : output), writes(output)}, parameters,
           ceil_div(parameters.threads, 64),
           input.elements() * (scanner == Scanner::kLogSumExp ? 64 : 16));
  };
  if (chunks > 1) {
    carries.emplace(device, accumulator_of(input.dtype), Dims{outer, chunks, inner});
    run(true);
    scan(device, scanner, *carries, 1, *carries, {.exclusive = true});
  }
  run(false);
}

}  // namespace tfdml
