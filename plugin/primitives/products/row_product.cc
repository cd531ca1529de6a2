#include "primitives/products/row_product.h"

#include "runtime/settings.h"

namespace tfdml {
namespace {

Routine sum_of_products(const View& row, const View& matrix) {
  Routine terms{matrix.shape};
  terms.fold(Fold::kSum, terms.apply("WideProduct", {terms.load({row}), terms.load({matrix})}));
  return terms;
}

}  // namespace

bool is_row_product(const Device& device, const Gemm& g) {
  constexpr int64_t kWorthCompiling = 1 << 16;
  hal::Features features = device.features();
  return g.a.rank() == 3 && g.rows() == 1 && g.depth() > 1 && g.c.is_dense() &&
         !settings().forces_gemm() && features.generates &&
         (features.links || g.b.elements() >= kWorthCompiling);
}

void row_product(Device& device, const Gemm& g, const Epilogue* epilogue) {
  bool is_by_columns = g.b.strides[1] == 1;
  if (epilogue && g.batches() == 1 && epilogue->sweep.body.folds().empty()) {
    const Dims& shape = epilogue->sweep.body.shape;
    View matrix = View::dense(g.b.address, g.b.dtype, shape), row = g.a.select(0, 0).select(0, 0);
    for (int64_t& stride : matrix.strides) stride *= g.b.strides[2];
    int axis = is_by_columns ? matrix.rank() : 0;
    matrix.shape.insert(matrix.shape.begin() + axis, g.depth());
    matrix.strides.insert(matrix.strides.begin() + axis, g.b.strides[1]);
    while (axis == 0 && row.rank() < matrix.rank()) row = row.unsqueeze(1);
    return epilogue->apply_to_totals(device, sum_of_products(row, matrix), axis);
  }
  auto in_order = [&](const View& view) { return is_by_columns ? transposed(view) : view; };
  Routine storing{in_order(g.c).shape};
  storing.store(storing.add({Instruction::Kind::kProduct, g.c.dtype}), {in_order(g.c)});
  sweep(device, {{sum_of_products(in_order(transposed(g.a)), in_order(g.b)), std::move(storing)}});
  apply(device, epilogue);
}

}  // namespace tfdml
