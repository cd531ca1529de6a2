#include "primitives/linalg/lu.h"

#include <algorithm>
#include <bit>

#include "primitives/elementwise/map.h"
#include "primitives/indexing/gather.h"
#include "primitives/launch.h"
#include "primitives/linalg/linalg_parameters.h"
#include "primitives/linalg/triangular.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"
#include "primitives/reductions/teams.h"

namespace tfdml {
namespace {

// One group works through all of a panel, so a tall one is narrow.
int64_t widest_panel(int64_t rows) {
  return int64_t{kLinalgBlock} / (rows <= 256 ? 1 : rows <= 2048 ? 2 : 4);
}

}  // namespace

Lu::Lu(Device& device, const View& matrices, Fault fault)
    : device_(device),
      count_(matrices.shape[0]),
      size_(matrices.shape[1]),
      columns_(device, matrices.dtype, matrices.shape),
      distances_(device, DType::kInt32, {count_, size_}),
      origins_(device, DType::kInt32, {count_, size_}),
      factors_(transposed(columns_)) {
  narrow(matrices.elements());
  copy(device, matrices, factors_);
  copy(device, iota(device, size_), origins_);
  factor(0, size_, fault);
}

// Of `width` columns from `first` on, from which those before have been eliminated.
void Lu::factor(int64_t first, int64_t width, Fault fault) {
  int64_t block = widest_panel(size_ - first);
  if (width <= block) return factor_panel(first, width, fault);
  int64_t left = first_half(width, block), middle = first + left, right = width - left;
  factor(first, left, fault);
  View beside = submatrices(factors_, first, left, middle, right);
  solve_triangular(device_, Triangle::kUnitLower, submatrices(factors_, first, left, first, left),
                   beside);
  subtract_product(device_, submatrices(factors_, middle, size_ - middle, first, left), beside,
                   submatrices(factors_, middle, size_ - middle, middle, right));
  factor(middle, right, fault);
}

void Lu::factor_panel(int64_t first, int64_t width, Fault fault) {
  int64_t rows = size_ - first;
  uint64_t members = std::min<uint64_t>(std::bit_ceil<uint64_t>(rows), kTeamGroupSize);
  Teams teams{.column_blocks = 1,
              .chunks = 1,
              .outer = count_,
              .length = rows,
              .inner = 1,
              .steps = ceil_div(rows, static_cast<int64_t>(members)),
              .size_log2 = std::countr_zero(members)};
  launch(device_, shader({"lu_panel", name_of(columns_.dtype)}),
         {writes(columns_), writes(distances_), writes(origins_)},
         PanelParameters{teams, size_, first, width, fault != kNoFault}, narrow(threads_of(teams)),
         work_of(teams) * width * (width + 8), fault);
  if (width == size_) return;
  SwapRowsParameters swaps{size_ - width, count_ * (size_ - width), size_, first, width};
  launch(device_, shader({"swap_rows", bits_of(columns_.dtype)}),
         {writes(columns_), reads(distances_)}, swaps, swaps.threads, 64 * swaps.threads * width);
}

void Lu::solve_reordered(const View& sides) const {
  solve_triangular(device_, Triangle::kUnitLower, factors_, sides);
  solve_triangular(device_, Triangle::kUpper, factors_, sides);
}

void Lu::solve(const View& sides, const View& solutions) const {
  gather_batches(device_, sides.unsqueeze(1), origins_, solutions);
  solve_reordered(solutions);
}

void Lu::invert(const View& inverses) const {
  map(device_, "ReorderedIdentity", inverses.dtype, {origins_.unsqueeze(2)}, {inverses},
      {{narrow(size_)}});
  solve_reordered(inverses);
}

void Lu::log_determinant(const View& signs, const View& logarithms) const {
  View pivots{columns_.address, columns_.dtype, {count_, size_}, {size_ * size_, size_ + 1}};
  Scratch factors(device_, pivots.dtype, pivots.shape), terms(device_, pivots.dtype, pivots.shape);
  map(device_, "PivotShare", pivots.dtype, {pivots, distances_}, {factors, terms});
  reduce_axis(device_, Reducer::kProduct, factors, 1, signs);
  reduce_axis(device_, Reducer::kSum, terms, 1, logarithms);
}

}  // namespace tfdml
