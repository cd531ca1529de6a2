#include "primitives/linalg/qr.h"

#include "primitives/elementwise/map.h"
#include "primitives/movement/copy.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

// Each column of `block`, which is [batch, columns, rows], loses its part along `normal`.
void reflect(Device& device, const View& normal, const View& weight, const View& block) {
  if (block.empty()) return;
  Scratch parts(device, block.dtype, {block.shape[0], 1, block.shape[1]});
  matmul(device, normal, transposed(block), parts);
  map(device, "Reflected", {block, transposed(parts), normal, weight}, block);
}

}  // namespace

void factor_qr(Device& device, const View& matrices, const View& q, const View& r) {
  DType dtype = matrices.dtype;
  int64_t count = matrices.shape[0], rows = matrices.shape[1], columns = matrices.shape[2];
  int64_t steps = std::min(rows, columns);
  // Both are kept by columns. A normal has zeros above its step, so that every step has the same
  // rows, and so the same few kernels.
  Scratch work = converted(device, transposed(matrices), dtype);
  Scratch normals(device, dtype, {steps, count, 1, rows}),
      weights(device, dtype, {steps, count, 1, 1});
  Scratch diagonal(device, dtype, weights.shape), tails(device, dtype, {count, 1, 1});
  Scratch places = iota(device, rows), squares(device, dtype, {count, 1, rows});
  for (int64_t step = 0; step < steps; ++step) {
    View column = work.slice(1, step, 1), head = column.slice(2, step, 1);
    View normal = normals.select(0, step), weight = weights.select(0, step);
    View length = diagonal.select(0, step);
    MapOptions at{{narrow(step)}};
    map(device, "SquareBelow", {column, places}, squares, at);
    reduce_axis(device, Reducer::kSum, squares, 2, tails);
    map(device, "Reflection", dtype, {head, tails}, {length, weight});
    map(device, "ReflectionNormal", {column, places, head, length, weight}, normal, at);
    reflect(device, normal, weight, work.slice(1, step + 1, columns - step - 1));
  }
  View lengths = diagonal.reshape({steps, count, 1}).permute({1, 0, 2});
  fill(device, r);
  map(device, "UpperTriangle",
      {transposed(work).slice(1, 0, steps), lengths, places.slice(0, 0, steps).unsqueeze(1),
       iota(device, columns)},
      r.slice(1, 0, steps));

  int64_t width = q.shape[2];
  Scratch basis(device, dtype, {count, width, rows});
  map(device, "ReorderedIdentity", dtype, {places.slice(0, 0, width).unsqueeze(1)}, {basis},
      {{narrow(rows)}});
  for (int64_t step = steps - 1; step >= 0; --step) {
    reflect(device, normals.select(0, step), weights.select(0, step),
            basis.slice(1, step, width - step));
  }
  copy(device, transposed(basis), q);
}

}  // namespace tfdml
