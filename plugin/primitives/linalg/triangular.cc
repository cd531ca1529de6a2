#include "primitives/linalg/triangular.h"

#include <algorithm>

#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/linalg/linalg_parameters.h"
#include "primitives/products/gemm.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

View corners_of(const View& matrices) {
  return matrices.select(matrices.rank() - 1, 0).select(matrices.rank() - 2, 0);
}

MatrixStrides matrix_strides(const View& matrices, const View& corners) {
  MatrixStrides strides{.row = narrow(matrices.strides.end()[-2]),
                        .column = narrow(matrices.strides.back())};
  for (int i = 0; i < corners.rank(); ++i) strides.batch[i] = narrow(corners.strides.end()[-1 - i]);
  return strides;
}

void substitute(Device& device, Triangle triangle, View factor, View sides) {
  if (triangle == Triangle::kUpper) {  // Read backwards, it is a lower one.
    factor = factor.reverse(factor.rank() - 2).reverse(factor.rank() - 1);
    sides = sides.reverse(sides.rank() - 2);
  }
  View corners[] = {corners_of(factor), corners_of(sides)};
  collapse(corners);
  require(corners[0].rank() <= int{kMostMatrixBatchAxes});
  int64_t size = factor.size(-1);
  SubstituteParameters parameters{.batch = {1, 1, 1, 1},
                                  .columns = sides.size(-1),
                                  .factor = matrix_strides(factor, corners[0]),
                                  .sides = matrix_strides(sides, corners[1]),
                                  .threads = sides.elements() / size,
                                  .size = size,
                                  .unit_diagonal = triangle == Triangle::kUnitLower};
  std::ranges::reverse_copy(corners[0].shape, parameters.batch);
  launch(device, shader({"substitute", name_of(sides.dtype)}), {reads(factor), writes(sides)},
         parameters, parameters.threads, 8 * sides.elements() * (size + 8));
}

}  // namespace

View submatrices(const View& matrices, int64_t row, int64_t rows, int64_t column, int64_t columns) {
  return matrices.slice(matrices.rank() - 2, row, rows).slice(matrices.rank() - 1, column, columns);
}

void subtract_product(Device& device, const View& a, const View& b, const View& c) {
  if (c.strides.back() > c.strides.end()[-2]) {  // The product is best laid out as c is.
    return subtract_product(device, transposed(b), transposed(a), transposed(c));
  }
  Scratch terms(device, c.dtype, c.shape);
  gemm(device, {a, b, terms, c.rank() - 2});
  map(device, "Sub", {c, terms}, c);
}

void solve_triangular(Device& device, Triangle triangle, const View& factor, const View& sides) {
  if (narrow(sides.elements()) == 0) return;
  int64_t size = factor.size(-1), block = kLinalgBlock;
  if (size <= block) return substitute(device, triangle, factor, sides);
  struct Rows {
    int64_t first, count;
  };
  int64_t half = first_half(size, block);
  Rows early{0, half}, late{half, size - half};
  if (triangle == Triangle::kUpper) std::swap(early, late);
  auto part = [&](Rows rows, Rows columns) {
    return submatrices(factor, rows.first, rows.count, columns.first, columns.count);
  };
  auto unknowns = [&](Rows rows) { return sides.slice(sides.rank() - 2, rows.first, rows.count); };
  solve_triangular(device, triangle, part(early, early), unknowns(early));
  subtract_product(device, part(late, early), unknowns(early), unknowns(late));
  solve_triangular(device, triangle, part(late, late), unknowns(late));
}

}  // namespace tfdml
