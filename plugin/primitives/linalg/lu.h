#pragma once

#include "primitives/scratch.h"

namespace tfdml {

// The LU factorisation, with partial pivoting, of [batch, n, n] matrices that are not empty.
class Lu {
 public:
  // With a `fault`, a matrix that has no inverse reports it.
  Lu(Device& device, const View& matrices, Fault fault = kNoFault);

  // U, and below it L without its diagonal of ones.
  const View& factors() const { return factors_; }
  // Row i of L × U is row origins[i] of the matrix.
  const View& origins() const { return origins_; }

  // All of these views are dense.
  void solve(const View& sides, const View& solutions) const;
  void invert(const View& inverses) const;
  void log_determinant(const View& signs, const View& logarithms) const;

 private:
  void factor(int64_t first, int64_t width, Fault fault);
  void factor_panel(int64_t first, int64_t width, Fault fault);
  void solve_reordered(const View& sides) const;

  Device& device_;
  int64_t count_, size_;
  Scratch columns_, distances_, origins_;
  View factors_;  // Column-major, so that the search for a pivot runs along memory.
};

}  // namespace tfdml
