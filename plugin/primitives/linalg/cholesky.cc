#include "primitives/linalg/cholesky.h"

#include <bit>

#include "primitives/elementwise/map.h"
#include "primitives/launch.h"
#include "primitives/linalg/linalg_parameters.h"
#include "primitives/linalg/triangular.h"
#include "primitives/scratch.h"

namespace tfdml {
namespace {

// Factors `width` columns from `first` on, from which those before have been eliminated.
void cholesky_columns(Device& device, const View& matrices, const View& failures, int64_t first,
                      int64_t width) {
  int64_t count = matrices.shape[0], size = matrices.shape[1], block = kLinalgBlock;
  if (width <= block) {
    int team_log2 = std::countr_zero(std::bit_ceil<uint64_t>(width));
    launch(device, shader({"cholesky", name_of(matrices.dtype)}),
           {writes(matrices), writes(failures)},
           CholeskyParameters{count, size, first, width, team_log2}, narrow(count << team_log2),
           8 * (count << team_log2) * width * (width + 8));
    View below = submatrices(matrices, first + width, size - first - width, first, width);
    return solve_triangular(device, Triangle::kLower,
                            submatrices(matrices, first, width, first, width), transposed(below));
  }
  int64_t left = first_half(width, block), middle = first + left, right = width - left;
  cholesky_columns(device, matrices, failures, first, left);
  View done = submatrices(matrices, middle, size - middle, first, left);
  subtract_product(device, done, transposed(done.slice(1, 0, right)),
                   submatrices(matrices, middle, size - middle, middle, right));
  cholesky_columns(device, matrices, failures, middle, right);
}

}  // namespace

void cholesky(Device& device, const View& matrices) {
  require(matrices.is_dense());
  if (narrow(matrices.elements()) == 0) return;
  Scratch failures(device, DType::kInt32, {matrices.shape[0], 1, 1});
  cholesky_columns(device, matrices, failures, 0, matrices.shape[1]);
  map(device, "CholeskyResult", {matrices, failures}, matrices, {{narrow(matrices.shape[1])}});
}

}  // namespace tfdml
