// Chooses the form that attention runs in.
#include "primitives/attention/attention.h"

#include <algorithm>

#include "base/log.h"
#include "primitives/attention/attention_launch.h"
#include "primitives/attention/attention_parameters.h"
#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm_plan.h"
#include "primitives/products/matrix_units.h"
#include "primitives/trial.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

constexpr int64_t kWidestAttentionSlice = 128;

AttentionForm plain_attention_form(const hal::Features& features, DType dtype, int64_t depth) {
  if (plain_tile_kind(features) == GemmTile::Kind::kDirect) {
    return {concat("direct.", name_of(dtype)), 32, 64};
  }
  if (features.vendor == hal::Vendor::kIntel) return {"sparing", 64, 64};  // It spills the others.
  int64_t width = depth > 64 ? 128 : 64;
  return {concat("tiled.", width), 64, width};
}

// Over more than one square each way, with an edge in each, and with all that may lie between the
// products.
bool attends_as_plain_form(Device& device, const AttentionForm& form, DType dtype) {
  Dims shape{72, form.width - 4}, square{shape[0], shape[0]};
  Scratch x = noise(device, dtype, shape, -0.5, 0.5), y = noise(device, dtype, shape, -0.3f, 1);
  Scratch bias = noise(device, dtype, square), mask(device, DType::kBool, square);
  map(device, "Less", {bias, transposed(bias)}, mask);
  Scratch seed(device, DType::kUint64, {3});
  fill(device, seed, {7});
  Attention problem{
      x,    x.reverse(0),          y, {.fill = -100, .weight_scale = 2, .dropout_rate = 0.5}, {},
      bias, {{mask, kMasksScores}}};
  problem.dropout = {{seed.slice(0, 0, 1), seed.slice(0, 1, 2)},
                     View::dense(0, DType::kFloat32, square)};
  auto results_of = [&](const AttentionForm& chosen) {
    // They start as noise, so a shader that writes nothing is found out too.
    Scratch all = noise(device, dtype, {4, shape[0], shape[1]});
    Scratch statistics(device, DType::kFloat32, problem.statistics_shape());
    run_forward(device, chosen, problem, all.select(0, 0), statistics);
    run_backward(device, chosen, problem, all.select(0, 0), statistics, y,
                 {all.select(0, 1), all.select(0, 2), all.select(0, 3)});
    return all;
  };
  Scratch got = results_of(form);
  Scratch expected = results_of(plain_attention_form(device.features(), dtype, shape[1]));
  return std::ranges::all_of(Dims{0, 1, 2, 3}, [&](int64_t i) {
    return agree(device, got.select(0, i), expected.select(0, i), 2e-2f);
  });
}

// As for products, some drivers advertise matrix units that they do not have.
bool trust_attention_form(Device& device, const AttentionForm& form, DType dtype) {
  if (settings().matrix_units == MatrixUnitPolicy::kAlways || settings().forces_gemm()) return true;
  return device.shader_trust.holds(shader({"attention.forward", form.name}).index, [&] {
    try {
      if (attends_as_plain_form(device, form, dtype)) return true;
    } catch (const DeviceLost&) {
      throw;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kResourceExhausted) throw;
    }
    warn_once(concat("attention does not use the ",
                     form.name.starts_with("matrix") ? "matrix units" : "float16 dot products",
                     " of ", device.adapter().name,
                     ", as they got a trial wrong. A newer driver may mend it"));
    return false;
  });
}

// Nothing is timed, so the gradient takes the form that the forward pass took, and gets its scores.
AttentionForm attention_form(Device& device, const Attention& problem) {
  hal::Features features = device.features();
  DType dtype = problem.query.dtype;
  int64_t depth = std::max(problem.query.size(-1), problem.value.size(-1));
  MatrixUnitPolicy policy = settings().matrix_units;
  bool tries_units = policy == MatrixUnitPolicy::kAlways ||
                     (policy == MatrixUnitPolicy::kAuto && !settings().forces_gemm() &&
                      !features.software && trust_matrix_units(device, dtype));
  for (int64_t width : tries_units ? depth > 64 ? Dims{128, 64} : Dims{64, 128} : Dims{}) {
    for (const hal::MatrixShape& unit : features.matrix_shapes) {
      AttentionForm form{concat("matrix_", unit.rows, "x", unit.columns, "x", unit.depth, ".",
                                width, ".", name_of(dtype)),
                         64, width};
      if (shader_for(features, {"attention.forward", form.name}) &&
          trust_attention_form(device, form, dtype)) {
        return form;
      }
    }
  }
  AttentionForm plain = plain_attention_form(features, dtype, depth);
  AttentionForm paired{concat("paired.", plain.width), 64, plain.width};
  bool pairs = settings().gemm == Settings::Gemm::kPaired ||
               (features.half_dot && plain.name.starts_with("tiled") && !settings().forces_gemm());
  return pairs && dtype == DType::kFloat16 && trust_attention_form(device, paired, dtype) ? paired
                                                                                          : plain;
}

}  // namespace

Dims Attention::statistics_shape() const {
  Dims shape = query.shape;
  shape.back() = 4;
  return shape;
}

bool Attention::is_worth_fusing() const {
  // In floating point, as the scores may be too many for any integer.
  auto count = [](const View& view, int64_t columns) {
    return static_cast<double>(view.elements() / view.size(-1)) * static_cast<double>(columns);
  };
  int64_t depth = std::max(query.size(-1), value.size(-1));
  double scores = count(query, keys());
  double largest = std::max(count(query, depth + 4), count(key, depth + 4));
  for (const Mask& mask : masks) {
    Region region = mask.view.region();
    largest = std::max({largest, static_cast<double>(region.end - region.begin) / 4, scores / 64});
  }
  if (bias)
    largest = std::max(largest, static_cast<double>(bias->region().end - bias->address) / 4);
  if (largest >= 1 << 29 || is_spanning(query.address | key.address | value.address)) return false;
  // A few queries, as in decoding, would leave the squares nearly empty and the groups too few.
  if (queries() < 8 && keys() > 64) return false;
  // Each further slice works the scores out again, which pays only where they would be large.
  return depth <= kWidestAttentionSlice ||
         (depth <= 4 * kWidestAttentionSlice && scores >= 1 << 27);
}

void attend(Device& device, const Attention& problem, const View& output, const View& statistics) {
  run_forward(device, attention_form(device, problem), problem, output, statistics);
}

void attend_backward(Device& device, const Attention& problem, const View& output,
                     const View& statistics, const View& d_output,
                     const AttentionGradients& gradients) {
  run_backward(device, attention_form(device, problem), problem, output, statistics, d_output,
               gradients);
}

}  // namespace tfdml
