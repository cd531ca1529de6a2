// Factorisations, solves, inverses and determinants of batches of matrices.
#include "ops/kernel.h"
#include "primitives/linalg/cholesky.h"
#include "primitives/linalg/lu.h"
#include "primitives/linalg/qr.h"
#include "primitives/linalg/triangular.h"

namespace tfdml::ops {
namespace {

Dims without_last(const Dims& shape, int axes) { return Dims(shape.begin(), shape.end() - axes); }

// As [batch, rows, columns].
View as_batch(const View& matrices) {
  return matrices.reshape(
      {product(without_last(matrices.shape, 2)), matrices.size(-2), matrices.size(-1)});
}

const View& square_input(Context& context) {
  const View& matrices = context.input(0);
  require(matrices.size(-2) == matrices.size(-1));
  return matrices;
}

View as_asked(Context& context, const View& matrices) {
  return context.attributes.flag("adjoint") ? transposed(matrices) : matrices;
}

void sign_and_logarithm(Device& device, const View& matrices, const View& signs,
                        const View& logarithms) {
  if (!matrices.empty()) return Lu(device, as_batch(matrices)).log_determinant(signs, logarithms);
  fill(device, signs, one_of(signs.dtype));
  fill(device, logarithms);
}

}  // namespace

void cholesky_factor(Context& context) {
  const View& matrices = square_input(context);
  View factors = context.output(0, matrices.shape);
  copy(context.device, matrices, factors);
  cholesky(context.device, as_batch(factors));
}

void triangular_solve(Context& context) {
  View factor = as_asked(context, square_input(context));
  const View& sides = context.input(1);
  int64_t size = factor.size(-1);
  require(sides.size(-2) == size);
  Dims shape = broadcast_shapes(without_last(factor.shape, 2), without_last(sides.shape, 2));
  shape.insert(shape.end(), {size, sides.size(-1)});
  View solutions = context.output(0, shape);
  copy(context.device, sides, solutions);
  shape.back() = size;
  bool lower = context.attributes.flag("lower") != context.attributes.flag("adjoint");
  solve_triangular(context.device, lower ? Triangle::kLower : Triangle::kUpper,
                   factor.broadcast_to(shape), solutions);
}

void general_solve(Context& context) {
  const View &matrices = square_input(context), &sides = context.input(1);
  require(sides.rank() >= 2 && without_last(sides.shape, 1) == without_last(matrices.shape, 1));
  View solutions = context.output(0, sides.shape);
  if (solutions.empty()) return;
  Lu(context.device, as_asked(context, as_batch(matrices)), context.fault())
      .solve(as_batch(sides), as_batch(solutions));
}

void matrix_inverse(Context& context) {
  const View& matrices = square_input(context);
  View inverses = context.output(0, matrices.shape);
  if (inverses.empty()) return;
  Lu(context.device, as_asked(context, as_batch(matrices)), context.fault())
      .invert(as_batch(inverses));
}

void lu_factors(Context& context) {
  const View& matrices = square_input(context);
  View factors = context.output(0, matrices.shape);
  View origins = context.output(1, without_last(matrices.shape, 1));
  if (factors.empty()) return;
  Lu lu(context.device, as_batch(matrices), context.fault());
  copy(context.device, lu.factors(), as_batch(factors));
  cast(context.device, lu.origins().reshape(origins.shape), origins);
}

void qr_factors(Context& context) {
  const View& matrices = context.input(0);
  int64_t rows = matrices.size(-2), columns = matrices.size(-1);
  require(rows > 0 && columns > 0);
  Dims of_q = matrices.shape, of_r = matrices.shape;
  of_q.back() = of_r.end()[-2] =
      context.attributes.flag("full_matrices") ? rows : std::min(rows, columns);
  View q = context.output(0, of_q), r = context.output(1, of_r);
  if (!matrices.empty()) factor_qr(context.device, as_batch(matrices), as_batch(q), as_batch(r));
}

void log_determinant(Context& context) {
  const View& matrices = square_input(context);
  Dims batch = without_last(matrices.shape, 2);
  sign_and_logarithm(context.device, matrices, context.output(0, batch), context.output(1, batch));
}

// By its logarithm, as on the CPU, so that it overflows only where the result does.
void determinant(Context& context) {
  const View& matrices = square_input(context);
  View signs = context.output(0, without_last(matrices.shape, 2));
  if (signs.empty()) return;
  Scratch logarithms(context.device, signs.dtype, signs.shape);
  sign_and_logarithm(context.device, matrices, signs, logarithms);
  map(context.device, "SignedExp", {signs, logarithms}, signs);
}

}  // namespace tfdml::ops
