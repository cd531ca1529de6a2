#include "primitives/products/gemm.h"

#include <algorithm>

#include "primitives/cuts.h"
#include "primitives/elementwise/map.h"
#include "primitives/generated/sweep_parts.h"
#include "primitives/movement/copy.h"
#include "primitives/products/gemm_launch.h"
#include "primitives/products/gemm_parameters.h"
#include "primitives/products/matrix_units.h"
#include "primitives/products/row_product.h"
#include "primitives/signals/complex.h"
#include "runtime/commands/plan.h"
#include "runtime/tuner.h"

namespace tfdml {
namespace {

constexpr int kMostAxes = kMostGemmAxes;

View axes_of(const View& view, int first, int count) {
  auto part = [&](const Dims& dims) {
    return Dims(dims.begin() + first, dims.begin() + first + count);
  };
  return {view.address, view.dtype, part(view.shape), part(view.strides)};
}

View joined(View view, const View& second, const View& third) {
  for (const View* part : {&second, &third}) {
    view.shape.insert(view.shape.end(), part->shape.begin(), part->shape.end());
    view.strides.insert(view.strides.end(), part->strides.begin(), part->strides.end());
  }
  return view;
}

// The same product, with as few axes as there can be and at least one of each kind.
Gemm collapsed(const Gemm& g) {
  int batch_rank = g.batch_rank, depth_rank = g.depth_rank();
  View batch[] = {axes_of(g.a, 0, batch_rank), axes_of(g.b, 0, batch_rank),
                  axes_of(g.c, 0, batch_rank)};
  View rows[] = {axes_of(g.a, batch_rank, g.row_rank), axes_of(g.c, batch_rank, g.row_rank)};
  View depth[] = {axes_of(g.a, batch_rank + g.row_rank, depth_rank),
                  axes_of(g.b, batch_rank, depth_rank)};
  collapse(batch);
  collapse(rows);
  collapse(depth);
  require(rows[0].rank() <= kMostAxes && depth[0].rank() <= kMostAxes);
  return {joined(batch[0], rows[0], depth[0]),
          joined(batch[1], depth[1], axes_of(g.b, g.b.rank() - 1, 1)),
          joined(batch[2], rows[1], axes_of(g.c, g.c.rank() - 1, 1)), batch[0].rank(),
          rows[0].rank()};
}

// Rows a multiple of a kilobyte apart share a few sets of a processor's cache, and evict each
// other.
bool thrashes_cache(const Device& device, const Gemm& g) {
  return device.features().software && g.b.rank() == 3 && g.batches() == 1 && g.rows() >= 512 &&
         g.b.strides[2] == 1 && g.b.strides[1] % 256 == 0 && g.depth() >= 512;
}

void run_best_plan(Device& device, Gemm g, const Epilogue* epilogue) {
  std::optional<Scratch> spaced;
  if (thrashes_cache(device, g)) {
    spaced.emplace(device, g.b.dtype, Dims{1, g.depth(), ceil_div(g.columns(), 256) * 256 + 32});
    copy(device, g.b, spaced->slice(2, 0, g.columns()));
    g.b = spaced->slice(2, 0, g.columns());
  }
  std::vector<GemmPlan> plans = plan_gemm(device, g);
  Dims problem{g.batches(),
               g.rows(),
               g.depth(),
               g.columns(),
               g.a.strides.back(),
               g.b.strides.back(),
               static_cast<int64_t>(g.a.dtype)};
  for (const GemmPlan& plan : plans) problem.push_back(plan.tile - gemm_tiles().data());
  run_tuned(device, problem, static_cast<double>(g.c.elements()) * static_cast<double>(g.depth()),
            static_cast<int>(plans.size()), [&](int candidate) {
              const GemmPlan& plan = plans[candidate];
              bool usable = !plan.needs_trial() || is_rehearsing() ||
                            trust_tile(device, *plan.tile, g.a.dtype);
              run_plan(device, g,
                       usable ? plan : *std::ranges::find(plans, false, &GemmPlan::needs_trial),
                       epilogue);
            });
}

// False if no operand is too long.
bool try_in_halves(Device& device, const Gemm& g) {
  // Of each operand, the axis that a cut goes across, or -1.
  int in_a = -1, in_b = -1, in_c = -1, depth_axis = g.batch_rank + g.row_rank;
  std::optional<Cut> cut;
  if ((cut = cut_for(device, g.c))) {
    in_c = cut->axis;
    if (in_c < depth_axis) in_a = in_c;
  } else if ((cut = cut_for(device, g.a))) {
    in_a = cut->axis;
    (in_a < depth_axis ? in_c : in_b) = in_a < depth_axis ? in_a : in_a - g.row_rank;
  } else if ((cut = cut_for(device, g.b))) {
    in_b = cut->axis;
    if (in_b == g.b.rank() - 1) {
      in_c = depth_axis;
    } else if (in_b < g.batch_rank) {
      in_a = in_c = in_b;
    } else {
      in_a = in_b + g.row_rank;
    }
  } else {
    return false;
  }
  if (in_c >= 0 && in_c < g.batch_rank) in_b = in_c;
  if (in_c == depth_axis) in_b = g.b.rank() - 1;

  std::vector<Scratch> sums;
  for (int which : {0, 1}) {
    auto half = [&](const View& view, int axis) {
      return axis < 0 ? view : cut->half(view, which, axis);
    };
    View c = in_c < 0 ? sums.emplace_back(device, accumulator_of(g.c.dtype), g.c.shape)
                      : half(g.c, in_c);
    gemm(device, {half(g.a, in_a), half(g.b, in_b), c, g.batch_rank, g.row_rank});
  }
  if (in_c < 0) {
    map(device, "AddV2", {sums[0], sums[1]}, sums[0]);
    cast(device, sums[0], g.c);
  }
  return true;
}

}  // namespace

void gemm(Device& device, const Gemm& problem, const Epilogue* epilogue) {
  if (problem.c.empty()) return apply(device, epilogue);
  if (problem.depth() == 0) {
    fill(device, problem.c);
    return apply(device, epilogue);
  }
  Gemm g = collapsed(problem);
  if (g.c.dtype == DType::kComplex64) {
    complex_gemm(device, g);
    return apply(device, epilogue);
  }
  if (try_in_halves(device, g)) return apply(device, epilogue);
  if (epilogue && spans_buffers(epilogue->sweep)) {
    gemm(device, g);
    return apply(device, epilogue);
  }
  if (is_row_product(device, g)) return row_product(device, g, epilogue);
  if (g.batch_rank <= kMostAxes) return run_best_plan(device, g, epilogue);
  for (int64_t i = 0; i < g.c.shape[0]; ++i) {
    gemm(device,
         {g.a.select(0, i), g.b.select(0, i), g.c.select(0, i), g.batch_rank - 1, g.row_rank});
  }
  apply(device, epilogue);
}

}  // namespace tfdml
