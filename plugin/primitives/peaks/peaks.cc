#include "primitives/peaks/peaks.h"

#include <algorithm>
#include <chrono>

#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/peaks/peak_parameters.h"

namespace tfdml {

double best_seconds(Device& device, int runs, const std::function<void()>& record) {
  using Clock = std::chrono::steady_clock;
  Clock::duration best = Clock::duration::max();
  for (int run = 0; run < runs; ++run) {
    device.commands.synchronize();
    Clock::time_point start = Clock::now();
    record();
    device.commands.synchronize();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

double peak_gflops(Device& device) {
  constexpr uint32_t kSteps = 256;
  int64_t threads = device.features().software ? 1 << 15 : 1 << 22,
          work = threads * kSteps * kPeakUnrolled * kPeakChains;
  Scratch target(device, DType::kFloat32, {threads});
  double seconds = best_seconds(device, 8, [&] {
    launch(device, shader({"peak"}), {writes(target)}, PeakParameters{kSteps, 0.5f}, threads, work);
  });
  return 2e-9 * static_cast<double>(work) / seconds;
}

double peak_gigabytes_per_second(Device& device) {
  Scratch from(device, DType::kFloat32, {1 << 25}), to(device, DType::kFloat32, from.shape);
  fill(device, from);
  double seconds = best_seconds(device, 8, [&] { copy(device, from, to); });
  return 2e-9 * static_cast<double>(from.bytes()) / seconds;
}

}  // namespace tfdml
