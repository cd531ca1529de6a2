#include "primitives/products/gemm_plan.h"

#include <algorithm>

#include "primitives/launch.h"
#include "primitives/products/gemm_parameters.h"
#include "runtime/settings.h"

namespace tfdml {
namespace {

using Kind = GemmTile::Kind;

constexpr int64_t kLongestSplit = 4096;
constexpr int64_t kShortestSplit = 128;
constexpr int64_t kMostPartialSums = 8 << 20;
constexpr size_t kMostPlans = 5;
// A plan that seems this much slower than the best is not worth a trial.
constexpr double kSlowestRatio = 1.5;

// Times count the float32 multiply-adds that one compute unit could do meanwhile.
constexpr double kTimeOfADispatch = 500'000, kTimeOfAPartialSum = 150;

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
    for (const GemmTile* tile : tiles) plans.push_back(best_plan(*tile, units()));
    std::ranges::stable_sort(plans, {}, &GemmPlan::time);
    GemmPlan best = plans[0];
    std::erase_if(plans,
                  [&](const GemmPlan& each) { return each.time > kSlowestRatio * best.time; });
    plans.resize(std::min(plans.size(), kMostPlans - 2));
    // The card's size may be a guess, and another program may hold part of it.
    for (int64_t other_units : {ceil_div(units(), 2), units() * 3}) {
      GemmPlan other = best_plan(*best.tile, other_units);
      if (other.splits != best.splits) plans.push_back(other);
    }
    return plans;
  }

 private:
  int64_t units() const {
    constexpr int64_t kMiddlingCard = 32, kProcessorCores = 4;
    if (features_.software) return kProcessorCores;
    return features_.compute_units ? features_.compute_units : kMiddlingCard;
  }

  int64_t tiles_of(const GemmTile& tile) const {
    return problem_.batches() * ceil_div(problem_.rows(), tile.height) *
           ceil_div(problem_.columns(), tile.width);
  }

  // Splitting the depth fills a large card, and evens out its last round of groups.
  GemmPlan best_plan(const GemmTile& tile, int64_t units) const {
    int64_t depth = problem_.depth(), stretches = ceil_div(depth, kLongestSplit);
    int64_t most = std::max<int64_t>(kMostPartialSums / problem_.c.elements(), 1);
    // A small result has a partial sum for each stretch of the depth, and so takes one pass.
    int64_t least = std::clamp<int64_t>(4 * stretches <= most ? stretches : stretches / 4, 1, most);
    most = std::clamp(depth / kShortestSplit, least, most);
    int64_t threads = shader_of(features_, tile, problem_.a.dtype)->group_size;
    GemmPlan best = plan(tile, threads, least, units);
    for (int64_t rounds = 1; rounds <= 12; ++rounds) {
      int64_t splits = std::clamp(rounds * units / tiles_of(tile), least, most);
      GemmPlan other = plan(tile, threads, splits, units);
      if (other.time < best.time) best = other;
    }
    return best;
  }

  GemmPlan plan(const GemmTile& tile, int64_t threads, int64_t splits, int64_t units) const {
    int64_t depth = problem_.depth(), passes = ceil_div(depth, splits * kLongestSplit);
    int64_t split_depth = round_up(ceil_div(depth, splits * passes), kGemmDepthUnit);
    splits = std::min(splits, ceil_div(depth, split_depth));
    // On the busiest compute unit, which needs some hundreds of threads to hide their waits.
    auto groups = static_cast<double>(ceil_div(tiles_of(tile) * splits, units));
    double waits = features_.software ? 0 : 64 / static_cast<double>(threads);
    double time = (groups + waits) *
                  static_cast<double>(tile.height * tile.width * passes * (split_depth + 32)) /
                  tile.efficiency;
    if (splits > 1) {
      time += kTimeOfADispatch +
              kTimeOfAPartialSum * static_cast<double>(problem_.c.elements() * splits / units);
    }
    return {&tile, splits, split_depth, time};
  }

  const hal::Features& features_;
  const Gemm& problem_;
};

// Those on a card's special instructions for 16-bit floats.
std::vector<GemmPlan> plans_in_16_bits(const Planner& planner, const hal::Features& features) {
  const Settings& set = settings();
  if (set.gemm == Settings::Gemm::kPaired) return planner.plans(Kind::kPaired);
  if (set.matrix_units == MatrixUnitPolicy::kAlways) return planner.plans(Kind::kMatrix);
  if (set.forces_gemm()) return {};
  std::vector<GemmPlan> plans;
  if (set.matrix_units == MatrixUnitPolicy::kAuto) plans = planner.plans(Kind::kMatrix);
  return plans.empty() && features.half_dot ? planner.plans(Kind::kPaired) : plans;
}

}  // namespace

const hal::Shader* shader_of(const hal::Features& features, const GemmTile& tile, DType dtype) {
  return shader_for(features, {"gemm", tile.name, name_of(dtype)});
}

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
  bool insists = settings().matrix_units == MatrixUnitPolicy::kAlways ||
                 settings().gemm == Settings::Gemm::kPaired;
  std::vector<GemmPlan> special;
  if (size_of(problem.a.dtype) == 2) special = plans_in_16_bits(planner, features);
  if (insists && !special.empty()) return {special[0]};

  bool is_double = problem.a.dtype == DType::kFloat64;
  std::vector<GemmPlan> plans =
      planner.plans(is_double ? Kind::kDouble : plain_tile_kind(features));
  require(!plans.empty());
  if (special.empty()) return plans;
  // No estimate can tell whether this card's instructions gain anything, so the other kind is tried
  // next.
  if (special[0].time < plans[0].time) std::swap(plans, special);
  plans.insert(plans.begin() + 1, special[0]);
  return plans;
}

}  // namespace tfdml
