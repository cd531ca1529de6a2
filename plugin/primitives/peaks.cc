#include "primitives/peaks.h"

#include <algorithm>
#include <chrono>

#include "primitives/copy.h"
#include "primitives/launch.h"

namespace tfdml {

double best_seconds(Device& device, int runs, const std::function<void()>& record) {
  using Clock = std::chrono::steady_clock;
  Clock::duration best = Clock::duration::max();
  for (int run = 0; run < runs; ++run) {
    device.synchronize();
    Clock::time_point start = Clock::now();
    record();
    device.synchronize();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

double peak_gflops(Device& device) {
  constexpr uint32_t kSteps = 256;
  int64_t threads = device.is_software() ? 1 << 15 : 1 << 22, work = threads * kSteps * 16 * 12;
  Scratch target(device, DType::kFloat32, {threads});
  struct {
    uint32_t steps = kSteps;
    float factor = 0.5f;
  } parameters;
  double seconds = best_seconds(device, 8, [&] {
    launch(device, shader({"peak"}), {writes(target)}, parameters, threads / 64, work);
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
