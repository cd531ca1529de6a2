#include "primitives/products/matrix_units.h"

#include <cmath>

#include "base/log.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm_launch.h"
#include "primitives/products/gemm_parameters.h"
#include "primitives/trial.h"
#include "runtime/settings.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

constexpr char kFailure[] = "they got a trial product wrong. A newer driver may mend it";

// Over more than one tile each way, and several steps of the depth.
bool matches_plain_tile(Device& device, const GemmTile& tile, DType dtype, bool awkward) {
  int64_t extra = awkward ? 5 : 8, depth = 96 + extra;
  int64_t rows = tile.height + extra, columns = tile.width + extra;
  Scratch a = noise(device, dtype, {1, rows, depth}), b = noise(device, dtype, {1, depth, columns});
  Gemm problem{a, b, {}, 1};
  if (awkward) {
    problem.a = a.reshape({1, depth, rows}).permute({0, 2, 1});
    problem.b = b.reshape({1, columns, depth}).permute({0, 2, 1});
  }
  // Float32 results show whether the sums were kept in float32.
  DType result_dtype = awkward ? DType::kFloat32 : dtype;
  auto result_of = [&](const GemmTile* chosen) {
    // It starts as noise, so a shader that writes nothing is found out too.
    Scratch result = noise(device, result_dtype, {1, rows, columns});
    problem.c = result;
    run_plan(device, problem, {chosen, 1, 128});
    return result;
  };
  hal::Features features = device.features();
  const GemmTile* plain = tiles_for(features, plain_tile_kind(features), dtype).back();
  return agree(device, result_of(&tile), result_of(plain), awkward ? 5e-5f : 1e-2f);
}

// Loss scaling needs infinities and NaN to come through, and small gradients are subnormal.
bool keeps_special_values(Device& device, const GemmTile& tile, DType dtype) {
  constexpr int64_t kSide = 8;
  const float firsts[kSide] = {INFINITY, -INFINITY, NAN, 0x1p-20f, -0x1p-24f, 1, 0, 60000};
  Scratch column(device, DType::kFloat32, {1, kSide, 1}), a(device, dtype, {1, kSide, kSide});
  device.memory.upload(column.address, firsts, sizeof firsts);
  fill(device, a);
  cast(device, column, a.slice(2, 0, 1));
  Scratch b = noise(device, dtype, a.shape, 1, 2), sums(device, DType::kFloat32, a.shape);
  run_plan(device, {a, b, sums, 1}, {&tile, 1, kGemmDepthUnit});
  std::vector<float> rows = read_floats(device, a), factors = read_floats(device, b),
                     got = read_floats(device, sums);
  for (size_t i = 0; i < got.size(); ++i) {
    float exact = rows[i / kSide * kSide] * factors[i % kSide];
    bool is_near = got[i] == exact || std::abs(got[i] - exact) < 1e-3f * std::abs(exact);
    if (std::isnan(exact) ? !std::isnan(got[i]) : !is_near) return false;
  }
  return true;
}

bool passes_trial(Device& device, const GemmTile& tile, DType dtype) {
  try {
    return matches_plain_tile(device, tile, dtype, false) &&
           matches_plain_tile(device, tile, dtype, true) &&
           keeps_special_values(device, tile, dtype);
  } catch (const DeviceLost&) {
    throw;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kResourceExhausted) throw;
    return false;  // The driver does not compile it.
  }
}

double device_seconds(Device& device, const Gemm& problem, const GemmTile& tile) {
  double best = INFINITY;
  for (int run = 0; run < 3; ++run) {
    device.commands.synchronize();
    double before = device.commands.busy_seconds();
    run_plan(device, problem, {&tile, 1, problem.depth()});
    device.commands.synchronize();
    best = std::min(best, device.commands.busy_seconds() - before);
  }
  return best;
}

// Some drivers offer them on cards that have none. One timing decides for all work on the device,
// as attention and small products are never timed.
bool outrun_plain_tile(Device& device, const GemmTile& tile, DType dtype) {
  if (device.adapter().features.software || is_determinism_required()) return true;
  return device.matrix_speed.holds(0, [&] {
    discard_timing();
    Scratch a = noise(device, dtype, {1, 2048, 512}), b = noise(device, dtype, {1, 512, 2048});
    Scratch c(device, dtype, {1, 2048, 2048});
    hal::Features features = device.features();
    const GemmTile* plain = tiles_for(features, plain_tile_kind(features), dtype).front();
    const GemmTile* best = tiles_for(features, tile.kind, dtype).front();
    // With a margin, as the tuner can still choose for large products.
    device.matrix_units_are_slow = device_seconds(device, {a, b, c, 1}, *best) >
                                   1.2 * device_seconds(device, {a, b, c, 1}, *plain);
    return !device.matrix_units_are_slow;
  });
}

bool is_right(Device& device, const GemmTile& tile, DType dtype) {
  bool is_matrix = tile.kind == GemmTile::Kind::kMatrix;
  size_t index = shader({"gemm", tile.name, name_of(dtype)}).index;
  return device.shader_trust.holds(index, [&] {
    discard_timing();
    if (passes_trial(device, tile, dtype)) return true;
    (is_matrix ? device.matrix_units_rejected : device.half_dot_rejected) = true;
    warn_once(concat("the ", is_matrix ? "matrix units" : "float16 dot products", " of ",
                     device.adapter().name, " are not used, as ", kFailure));
    return false;
  });
}

}  // namespace

bool trust_tile(Device& device, const GemmTile& tile, DType dtype) {
  bool is_matrix = tile.kind == GemmTile::Kind::kMatrix;
  if (is_matrix ? settings().matrix_units == MatrixUnitPolicy::kAlways : settings().forces_gemm())
    return true;
  return is_right(device, tile, dtype) && (!is_matrix || outrun_plain_tile(device, tile, dtype));
}

bool trust_matrix_units(Device& device, DType dtype) {
  auto tiles = tiles_for(device.features(), GemmTile::Kind::kMatrix, dtype);
  return !tiles.empty() && trust_tile(device, *tiles[0], dtype);
}

MatrixUnitReport report_matrix_units(Device& device) {
  MatrixUnitPolicy policy = settings().matrix_units;
  if (policy == MatrixUnitPolicy::kNever) return {{}, "not used, as TF_DIRECTML_MATRIX_UNITS=0"};
  if (device.adapter().features.matrix_shapes.empty()) return {{}, "the driver offers none"};
  MatrixUnitReport report{{}, "in use for "};
  for (const DTypeRow& row : kDTypes) {
    if (trust_matrix_units(device, row.dtype)) {
      report.state += concat(report.dtypes.empty() ? "" : " and ", row.name);
      report.dtypes.push_back(row.dtype);
    }
  }
  if (device.matrix_units_rejected) return {{}, concat("not used, as ", kFailure)};
  if (device.matrix_units_are_slow) return {{}, "not used, as they are slower than plain shaders"};
  if (report.dtypes.empty()) return {{}, "not used, as the plugin has no shader for their shapes"};
  report.state += policy == MatrixUnitPolicy::kAlways ? ", unchecked, as TF_DIRECTML_MATRIX_UNITS=1"
                                                      : ", where they prove faster";
  return report;
}

}  // namespace tfdml
