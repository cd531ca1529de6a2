#include "primitives/products/matmul.h"

#include "primitives/directml/vendor.h"
#include "primitives/products/gemm.h"
#include "primitives/products/int8_product.h"

namespace tfdml {
namespace {

void by_shaders(Device& device, const View& a, const View& b, const View& out,
                const Epilogue* epilogue) {
  // Batches that share one right-hand side are just more rows, which fill tiles better.
  int batch_rank = out.rank() - 2, row_rank = 1;
  View shared = b;
  while (batch_rank > 0 && row_rank < 4 && b.shape[batch_rank - 1] > 0 &&
         (b.strides[batch_rank - 1] == 0 || b.shape[batch_rank - 1] == 1)) {
    shared = shared.select(--batch_rank, 0);
    ++row_rank;
  }
  gemm(device, {a, shared, out, batch_rank, row_rank}, epilogue);
}

}  // namespace

void matmul(Device& device, const View& a, const View& b, const View& out,
            const Epilogue* epilogue) {
  if (a.dtype == DType::kInt8) {
    int8_product(device, a, b, out);
    return apply(device, epilogue);
  }
  if (a.dtype == DType::kComplex64) return by_shaders(device, a, b, out, epilogue);
  run_faster(
      device, {a, b, out, epilogue},
      {[](const Operands& each) { return VendorProblem::of_matmul(each.a, each.b, each.out); },
       [&](const Operands& each) { by_shaders(device, each.a, each.b, each.out, each.epilogue); }});
}

}  // namespace tfdml
