// Chooses how a GEMM is cut up.
#pragma once

#include <span>

#include "primitives/products/gemm.h"

namespace tfdml {

// tools/shaders/families/gemm.py describes the fields, and generates the table.
struct GemmTile {
  enum class Kind { kTiled, kPaired, kDirect, kMatrix, kDouble };

  const char* name;
  Kind kind;
  int64_t height, width;
  double efficiency;
  bool suits[4];  // By hal::Vendor.
};

std::span<const GemmTile> gemm_tiles();

// Split-K: the depth is covered by `splits` at a time, each with groups and partial sums of its
// own, in as many passes as it takes. A split is short, so no group runs for long.
struct GemmPlan {
  const GemmTile* tile;
  int64_t splits;
  int64_t split_depth;
  double time = 0;  // An estimate, in no unit.

  bool uses_matrix_units() const { return tile->kind == GemmTile::Kind::kMatrix; }
  bool needs_trial() const { return uses_matrix_units() || tile->kind == GemmTile::Kind::kPaired; }
};

// Its template, or null if the device cannot run it.
const hal::Shader* shader_of(const hal::Features& features, const GemmTile& tile, DType dtype);
// Those that suit the device and that it can run on inputs of this dtype.
std::vector<const GemmTile*> tiles_for(const hal::Features& features, GemmTile::Kind kind,
                                       DType dtype);
GemmTile::Kind plain_tile_kind(const hal::Features& features);

// Those worth trying, the likeliest first. Unless the settings insist on a kind, one of them needs
// no trial.
std::vector<GemmPlan> plan_gemm(const Device& device, const Gemm& problem);

}  // namespace tfdml
