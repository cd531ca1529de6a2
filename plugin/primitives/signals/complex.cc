#include "primitives/signals/complex.h"

#include "primitives/elementwise/map.h"
#include "primitives/movement/copy.h"

namespace tfdml {

View as_pairs(const View& complex) {
  require(complex.dtype == DType::kComplex64);
  View pairs{complex.address, DType::kFloat32, complex.shape, complex.strides};
  for (int64_t& stride : pairs.strides) stride *= 2;
  pairs.shape.push_back(2);
  pairs.strides.push_back(1);
  return pairs;
}

View interleaved(const View& complex) {
  require(complex.size(-1) == 1 || complex.strides.back() == 1);
  View view = real_part(complex);
  view.shape.back() *= 2;
  view.strides.back() = 1;
  return view;
}

void complex_gemm(Device& device, const Gemm& problem) {
  const auto& [a, b, c, batch_rank, row_rank] = problem;
  if (c.size(-1) > 1 && c.strides.back() != 1) {
    Scratch staged(device, c.dtype, c.shape);
    complex_gemm(device, {a, b, staged, batch_rank, row_rank});
    return copy(device, staged, c);
  }
  // Each row of b is followed by i times itself, which the imaginary parts of a then meet.
  View distinct = b;
  for (int axis = 0; axis < batch_rank; ++axis) {
    if (b.strides[axis] == 0) distinct = distinct.slice(axis, 0, 1);
  }
  int part_axis = b.rank() - 1;
  Dims shape = distinct.shape, broadcast = b.shape;
  for (Dims* sizes : {&shape, &broadcast}) sizes->insert(sizes->begin() + part_axis, 2);
  Scratch doubled(device, b.dtype, shape);
  map(device, "WithQuarterTurn", DType::kComplex64, {distinct},
      {doubled.select(part_axis, 0), doubled.select(part_axis, 1)});
  gemm(device, {as_pairs(a), interleaved(doubled.broadcast_to(broadcast)), interleaved(c),
                batch_rank, row_rank});
}

}  // namespace tfdml
