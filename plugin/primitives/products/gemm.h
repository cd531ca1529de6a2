// The product behind matmul and convolution.
#pragma once

#include "primitives/products/epilogue.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// c[batch, rows, n] = the sum over depth of a[batch, rows, depth] × b[batch, depth, n], where
// batch, rows and depth each stand for several axes (rows and depth for at most four).
struct Gemm {
  View a, b, c;
  int batch_rank = 0;
  int row_rank = 1;

  int depth_rank() const { return a.rank() - batch_rank - row_rank; }
  int64_t batches() const { return product(std::span(c.shape).first(batch_rank)); }
  int64_t rows() const { return product(std::span(c.shape).subspan(batch_rank, row_rank)); }
  int64_t depth() const { return product(std::span(a.shape).last(depth_rank())); }
  int64_t columns() const { return c.shape.back(); }
};

// With an epilogue, `c` has all the elements of its result, in any order.
void gemm(Device& device, const Gemm& problem, const Epilogue* epilogue = nullptr);

}  // namespace tfdml
