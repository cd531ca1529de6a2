#include "primitives/gemm_plan.h"

#include <algorithm>

#include "runtime/settings.h"

namespace tfdml {
namespace {

constexpr GemmTile kTiled[] = {{"tiled_128x128", 128, 128, 256, 1.0},
                               {"tiled_128x64", 128, 64, 128, 0.9},
                               {"tiled_64x64", 64, 64, 256, 0.6},
                               {"tiled_32x32", 32, 32, 64, 0.45}};
constexpr GemmTile kDirect[] = {{"direct_16x32", 16, 32, 8, 1.0}};

constexpr int64_t kLongestSlice = 4096;
constexpr int64_t kShortestSlice = 256;
constexpr int64_t kDepthUnit = 16;
constexpr int64_t kMostPartialSums = 4 << 20;

}  // namespace

GemmPlan plan_gemm(const Device& device, const Gemm& problem) {
  Settings::Gemm forced = settings().gemm;
  bool direct = forced == Settings::Gemm::kByAdapter ? device.is_software()
                                                     : forced == Settings::Gemm::kDirect;
  std::span<const GemmTile> tiles = direct ? std::span<const GemmTile>(kDirect) : kTiled;
  if (int tile = settings().gemm_tile; tile >= 0) tiles = tiles.subspan(tile % tiles.size(), 1);
  int64_t threads_to_fill = device.is_software() ? 64 : 24 * 1024;
  int64_t depth = problem.depth();
  int64_t most_slices = std::max<int64_t>(kMostPartialSums / problem.c.elements(), 1);

  GemmPlan best{};
  double best_time = 0;
  for (const GemmTile& tile : tiles) {
    int64_t groups = problem.batches() * ceil_div(problem.rows(), tile.height) *
                     ceil_div(problem.columns(), tile.width);
    int64_t slices = std::min(threads_to_fill / (groups * tile.threads), depth / kShortestSlice);
    slices = std::clamp<int64_t>(std::max(slices, depth / (4 * kLongestSlice)), 1, most_slices);
    int64_t passes = ceil_div(depth, slices * kLongestSlice);
    int64_t slice_depth = round_up(ceil_div(depth, slices * passes), kDepthUnit);
    slices = std::min(slices, ceil_div(depth, slice_depth));

    double occupied = std::min(1.0, static_cast<double>(groups * slices * tile.threads) /
                                        static_cast<double>(threads_to_fill));
    double time = static_cast<double>(groups * tile.height * tile.width) /
                  (tile.efficiency * occupied) * (slices > 1 ? 1.1 : 1);
    if (best_time == 0 || time < best_time) {
      best = {tile, slices, slice_depth};
      best_time = time;
    }
  }
  return best;
}

}  // namespace tfdml
