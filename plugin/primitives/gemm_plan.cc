#include "primitives/gemm_plan.h"

#include <algorithm>

#include "runtime/settings.h"

namespace tfdml {
namespace {

constexpr GemmTile kTiled[] = {{"tiled_128x128", 128, 128, 256, 1.0},
                               {"tiled_128x64", 128, 64, 128, 0.9},
                               {"tiled_64x64", 64, 64, 128, 0.7},
                               {"tiled_32x32", 32, 32, 64, 0.45}};
constexpr GemmTile kDirect[] = {{"direct_16x128", 16, 128, 8, 0.9},
                                {"direct_32x64", 32, 64, 8, 1.0},
                                {"direct_32x32", 32, 32, 8, 0.8},
                                {"direct_8x32", 8, 32, 8, 0.5}};

constexpr int64_t kLongestSlice = 4096;
constexpr int64_t kShortestSlice = 256;
constexpr int64_t kDepthUnit = 16;
constexpr int64_t kMostPartialSums = 4 << 20;
constexpr size_t kMostPlans = 5;
// A plan that seems this much slower than the best is not worth a trial.
constexpr double kSlowestRatio = 2;

// Cuts the depth into as many slices as it takes to start this many threads.
GemmPlan plan(const Gemm& problem, const GemmTile& tile, int64_t threads, int64_t threads_to_fill) {
  int64_t depth = problem.depth();
  int64_t most_slices = std::max<int64_t>(kMostPartialSums / problem.c.elements(), 1);
  int64_t groups = problem.batches() * ceil_div(problem.rows(), tile.height) *
                   ceil_div(problem.columns(), tile.width);
  int64_t slices = std::min(threads / (groups * tile.threads), depth / kShortestSlice);
  slices = std::clamp<int64_t>(std::max(slices, depth / (4 * kLongestSlice)), 1, most_slices);
  int64_t passes = ceil_div(depth, slices * kLongestSlice);
  int64_t slice_depth = round_up(ceil_div(depth, slices * passes), kDepthUnit);
  slices = std::min(slices, ceil_div(depth, slice_depth));

  double occupied = std::min(1.0, static_cast<double>(groups * slices * tile.threads) /
                                      static_cast<double>(threads_to_fill));
  double time = static_cast<double>(groups * tile.height * tile.width) /
                (tile.efficiency * occupied) * (slices > 1 ? 1.1 : 1);
  return {tile, slices, slice_depth, time};
}

}  // namespace

std::vector<GemmPlan> plan_gemm(const Device& device, const Gemm& problem) {
  Settings::Gemm forced = settings().gemm;
  bool direct = forced == Settings::Gemm::kByAdapter ? device.is_software()
                                                     : forced == Settings::Gemm::kDirect;
  std::span<const GemmTile> tiles = direct ? std::span<const GemmTile>(kDirect) : kTiled;
  if (int tile = settings().gemm_tile; tile >= 0) tiles = tiles.subspan(tile % tiles.size(), 1);
  // A guess at a middling card. The plans for a larger and a smaller one are tried too.
  int64_t threads = device.is_software() ? 64 : 24 * 1024;

  std::vector<GemmPlan> plans;
  for (const GemmTile& tile : tiles) plans.push_back(plan(problem, tile, threads, threads));
  std::ranges::stable_sort(plans, {}, &GemmPlan::time);
  GemmPlan best = plans[0];
  std::erase_if(plans, [&](const GemmPlan& each) { return each.time > kSlowestRatio * best.time; });
  for (int64_t other_threads : {threads / 4, threads * 4}) {
    GemmPlan other = plan(problem, best.tile, other_threads, threads);
    if (other.slices != best.slices) plans.insert(plans.begin() + 1, other);
  }
  plans.resize(std::min(plans.size(), kMostPlans));
  return plans;
}

}  // namespace tfdml
