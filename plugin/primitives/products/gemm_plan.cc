#include "primitives/products/gemm_plan.h"

#include <algorithm>

#include "primitives/launch.h"
#include "primitives/products/gemm_parameters.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

using Kind = GemmTile::Kind;

constexpr int64_t kLongestSplit = 4096;
constexpr int64_t kShortestSplit = 256;
constexpr int64_t kMostPartialSums = 4 << 20;
constexpr size_t kMostPlans = 5;
// A plan that seems this much slower than the best is not worth a trial.
constexpr double kSlowestRatio = 2;

const hal::Shader* shader_of(const hal::Features& features, const GemmTile& tile, DType dtype) {
  return shader_for(features, {"gemm", tile.name, name_of(dtype)});
}

class Planner {
 public:
  Planner(const hal::Features& features, const Gemm& problem)
      : features_(features), problem_(problem) {}

  // The likeliest first. Empty if the device has no such tile.
  std::vector<GemmPlan> plans(Kind kind) const {
    std::vector<const GemmTile*> tiles = tiles_for(features_, kind, problem_.a.dtype);
    if (tiles.empty()) return {};
    if (int forced = settings().gemm_tile; forced >= 0) tiles = {tiles[forced % tiles.size()]};
    std::vector<GemmPlan> plans;
    for (const GemmTile* tile : tiles) plans.push_back(plan(*tile, threads_to_fill()));
    std::ranges::stable_sort(plans, {}, &GemmPlan::time);
    GemmPlan best = plans[0];
    std::erase_if(plans,
                  [&](const GemmPlan& each) { return each.time > kSlowestRatio * best.time; });
    for (int64_t threads : {threads_to_fill() / 4, threads_to_fill() * 4}) {
      GemmPlan other = plan(*best.tile, threads);
      if (other.splits != best.splits) plans.insert(plans.begin() + 1, other);
    }
    plans.resize(std::min(plans.size(), kMostPlans));
    return plans;
  }

 private:
  // A guess at a middling card. The plans for a larger and a smaller one are tried too.
  int64_t threads_to_fill() const { return features_.software ? 64 : 24 * 1024; }

  // Splits the depth as many times as it takes to start this many threads.
  GemmPlan plan(const GemmTile& tile, int64_t threads) const {
    int64_t depth = problem_.depth();
    int64_t most_splits = std::max<int64_t>(kMostPartialSums / problem_.c.elements(), 1);
    int64_t groups = problem_.batches() * ceil_div(problem_.rows(), tile.height) *
                     ceil_div(problem_.columns(), tile.width);
    int64_t unsplit_threads = groups * shader_of(features_, tile, problem_.a.dtype)->group_size;
    int64_t splits = std::min(threads / unsplit_threads, depth / kShortestSplit);
    // A small result has a partial sum for each stretch of the depth, and so takes one pass.
    int64_t stretches = ceil_div(depth, kLongestSplit);
    int64_t least_splits = 4 * stretches <= most_splits ? stretches : stretches / 4;
    splits = std::clamp<int64_t>(std::max(splits, least_splits), 1, most_splits);
    int64_t passes = ceil_div(depth, splits * kLongestSplit);
    int64_t split_depth = round_up(ceil_div(depth, splits * passes), kGemmDepthUnit);
    splits = std::min(splits, ceil_div(depth, split_depth));

    double occupied = std::min(1.0, static_cast<double>(unsplit_threads * splits) /
                                        static_cast<double>(threads_to_fill()));
    double time = static_cast<double>(groups * tile.height * tile.width) /
                  (tile.efficiency * occupied) * (splits > 1 ? 1.1 : 1);
    return {&tile, splits, split_depth, time};
  }

  const hal::Features& features_;
  const Gemm& problem_;
};

}  // namespace

std::vector<const GemmTile*> tiles_for(const hal::Features& features, Kind kind, DType dtype) {
  std::vector<const GemmTile*> tiles;
  for (const GemmTile& tile : gemm_tiles()) {
    if (tile.kind == kind && tile.suits[static_cast<int>(features.vendor)] &&
        shader_of(features, tile, dtype)) {
      tiles.push_back(&tile);
    }
  }
  return tiles;
}

Kind plain_tile_kind(const hal::Features& features) {
  Settings::Gemm forced = settings().gemm;
  if (forced == Settings::Gemm::kByAdapter) return features.software ? Kind::kDirect : Kind::kTiled;
  return forced == Settings::Gemm::kDirect ? Kind::kDirect : Kind::kTiled;
}

std::vector<GemmPlan> plan_gemm(const Device& device, const Gemm& problem) {
  hal::Features features = device.features();
  Planner planner(features, problem);
  MatrixUnitPolicy policy = settings().matrix_units;
  bool insists = policy == MatrixUnitPolicy::kAlways;
  std::vector<GemmPlan> on_units;
  if (size_of(problem.a.dtype) == 2 &&
      (insists || (policy == MatrixUnitPolicy::kAuto && !settings().forces_gemm()))) {
    on_units = planner.plans(Kind::kMatrix);
  }
  if (insists && !on_units.empty()) return {on_units[0]};

  bool is_double = problem.a.dtype == DType::kFloat64;
  std::vector<GemmPlan> plans =
      planner.plans(is_double ? Kind::kDouble : plain_tile_kind(features));
  require(!plans.empty());
  if (on_units.empty()) return plans;
  // No estimate can tell whether this card's units gain anything, so the other kind is tried next.
  if (on_units[0].time < plans[0].time) std::swap(plans, on_units);
  plans.insert(plans.begin() + 1, on_units[0]);
  return plans;
}

}  // namespace tfdml
