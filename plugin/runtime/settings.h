// The environment variables, read once. A bad value gets one warning, and the default.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "runtime/feature_override.h"

namespace tfdml {

enum class FallbackPolicy { kAllow, kWarn, kError };
enum class MatrixUnitPolicy { kAuto, kNever, kAlways };

struct Settings {
  bool allow_software = false;
  std::string backend;              // Empty for the platform's own.
  uint64_t memory_limit_bytes = 0;  // Zero for none.
  FallbackPolicy fallback = FallbackPolicy::kWarn;
  bool debug = false;

  // Tests and benchmarks change these while running, through override_setting().
  std::atomic<double> submit_budget_ms = 100;
  std::atomic<double> patience_seconds = 0;  // With a wait for the device. Zero for the usual.
  static constexpr size_t kMostGeneratedKernels = 1024;
  std::atomic<size_t> most_generated_kernels = kMostGeneratedKernels;  // On each device.
  std::atomic<uint64_t> largest_buffer = 0;  // In bytes. Zero for the driver's.
  // No shader runs, and a lone bool reads as true. It leaves the host's part of a step.
  std::atomic<bool> skips_dispatches = false;
  std::atomic<bool> learns_costs = true;
  std::atomic<bool> fusion = true, breaks_fusion = false;
  std::atomic<MatrixUnitPolicy> matrix_units = MatrixUnitPolicy::kAuto;
  std::atomic<FeatureOverride> features;
  enum class Gemm { kByAdapter, kDirect, kTiled, kPaired };
  std::atomic<Gemm> gemm = Gemm::kByAdapter;
  std::atomic<int> gemm_tile = -1;  // Among those that could be chosen; -1 chooses by shape.
  enum class DirectML { kUnlessGemmIsForced, kNever, kAlways };
  std::atomic<DirectML> directml = DirectML::kUnlessGemmIsForced;

  bool forces_gemm() const { return gemm != Gemm::kByAdapter || gemm_tile >= 0; }
};

const Settings& settings();
void override_setting(const std::string& name, const std::string& value);

// The variable without the spaces and quotes round it, which cmd.exe keeps.
std::string environment(const char* name);

}  // namespace tfdml
