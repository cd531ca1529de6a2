// Checks and times the primitives on GPU:0. It needs nothing but a graphics driver.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string_view>

#include "base/error.h"
#include "case.h"
#include "primitives/peaks/peaks.h"
#include "primitives/products/matrix_units.h"
#include "primitives/trial.h"
#include "runtime/platform.h"
#include "runtime/settings.h"

namespace tfdml::benchmarks {
namespace {

constexpr const char* kUsage =
    "usage: tfdml-bench [--gemm=direct|tiled] [--gemm_tile=N] [PART OF A CASE'S NAME ...]\n"
    "A name starts with its dtype, as in float16-matrix-units/matmul/1024.\n";
constexpr int64_t kSamples = 64;

struct Precision {
  DType dtype;
  double tolerance;
  bool on_matrix_units = false;

  std::string name() const {
    return concat(name_of(dtype), on_matrix_units ? "-matrix-units" : "");
  }
};

constexpr Precision kPrecisions[] = {{DType::kFloat32, 1e-4},
                                     {DType::kFloat16, 2e-3},
                                     {DType::kFloat16, 2e-3, true},
                                     {DType::kBfloat16, 2e-2},
                                     {DType::kBfloat16, 2e-2, true}};

// The worst error among some elements, the first and the last included, over the largest of them.
double error_of(Device& device, const Workload& workload) {
  const View& result = workload.tensors.back()->view;
  std::vector<float> got = read_floats(device, result);
  double worst = 0, largest = 0;
  for (int64_t sample = 0; sample < kSamples; ++sample) {
    int64_t index = sample * (result.elements() - 1) / (kSamples - 1);
    double want = workload.expected(index), error = std::abs(got[index] - want);
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
    largest = std::max(largest, std::abs(want));
  }
  return worst / largest;
}

bool run(const std::vector<std::string_view>& parts) {
  if (Platform::get().device_count() == 0) {
    throw Error(ErrorCode::kFailedPrecondition, "there is no GPU: ", Platform::get().problem());
  }
  Device& device = Platform::get().device(0);
  double gflops = peak_gflops(device), bandwidth = peak_gigabytes_per_second(device);
  std::printf("%s (%s): peaks of %.0f GFLOPS and %.1f GB/s\n", device.adapter().name.c_str(),
              device.adapter().backend.c_str(), gflops, bandwidth);
  MatrixUnitReport units = report_matrix_units(device);
  std::printf("Matrix units: %s\n", units.state.c_str());
  bool all_right = true;
  for (const Precision& precision : kPrecisions) {
    if (precision.on_matrix_units && !std::ranges::count(units.dtypes, precision.dtype)) continue;
    override_setting("matrix_units", precision.on_matrix_units ? "1" : "0");
    for (const Case& each : all_cases()) {
      if (precision.on_matrix_units && !each.is_arithmetic) continue;
      std::string name = concat(precision.name(), '/', each.name);
      auto matches = [&](std::string_view part) { return name.find(part) != name.npos; };
      bool too_long = each.work > 1e11 && device.adapter().features.software;
      if (parts.empty() ? too_long : std::ranges::none_of(parts, matches)) continue;
      Workload workload = each.make(device, precision.dtype);
      double seconds = best_seconds(device, 16, workload.run);
      double rate =
          each.work * (each.is_arithmetic ? 1 : size_of(precision.dtype)) / seconds * 1e-9;
      bool right = error_of(device, workload) < precision.tolerance;
      all_right &= right;
      std::printf("%-58s %9.3f ms %9.1f %-6s %4.0f%% of peak  %s\n", name.c_str(), seconds * 1e3,
                  rate, each.is_arithmetic ? "GFLOPS" : "GB/s",
                  100 * rate / (each.is_arithmetic ? gflops : bandwidth),
                  right ? "right" : "WRONG");
    }
  }
  return all_right;
}

}  // namespace
}  // namespace tfdml::benchmarks

int main(int count, char** arguments) {
  std::vector<std::string_view> parts;
  try {
    for (std::string_view argument : std::span(arguments + 1, count - 1)) {
      size_t equals = argument.find('=');
      if (!argument.starts_with('-')) {
        parts.push_back(argument);
      } else if (argument.starts_with("--") && equals != argument.npos) {
        tfdml::override_setting(std::string(argument.substr(2, equals - 2)),
                                std::string(argument.substr(equals + 1)));
      } else {
        std::fputs(tfdml::benchmarks::kUsage, stderr);
        return 2;
      }
    }
    bool passed = tfdml::benchmarks::run(parts);
    tfdml::Platform::close();
    return passed ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
