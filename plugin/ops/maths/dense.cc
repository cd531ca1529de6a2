// Matrix products and biases.
#include "ops/kernel.h"
#include "ops/maths/epilogue.h"
#include "primitives/products/matmul.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

View matrices(Context& context, int index, const char* transposed) {
  View view = context.input(index);
  require(view.rank() >= 2);
  if (context.attributes.flag(transposed)) {
    std::iter_swap(view.shape.end() - 2, view.shape.end() - 1);
    std::iter_swap(view.strides.end() - 2, view.strides.end() - 1);
  }
  return view;
}

Dims batch_of(const View& view) { return Dims(view.shape.begin(), view.shape.end() - 2); }

void multiply(Context& context, const View& a, const View& b) {
  require(a.size(-1) == b.size(-2));
  Dims batch = broadcast_shapes(batch_of(a), batch_of(b));
  auto with = [&](int64_t rows, int64_t columns) {
    Dims shape = batch;
    shape.insert(shape.end(), {rows, columns});
    return shape;
  };
  View output = context.output(0, with(a.size(-2), b.size(-1)));
  with_epilogue(context, output, [&](const Epilogue* epilogue) {
    matmul(context.device, a.broadcast_to(with(a.size(-2), a.size(-1))),
           b.broadcast_to(with(b.size(-2), b.size(-1))), output, epilogue);
  });
}

// As [before, channels, after].
View around_channels(const Context& context, const View& view) {
  require(view.rank() >= 2);
  int axis = is_channels_first(context) ? 1 : view.rank() - 1;
  return view.fold(axis, axis + 1);
}

}  // namespace

void matrix_product(Context& context) {
  require(context.rank(0) == 2 && context.rank(1) == 2);
  multiply(context, matrices(context, 0, "transpose_a"), matrices(context, 1, "transpose_b"));
}

void batched_matrix_product(Context& context) {
  View a = matrices(context, 0, "adj_x"), b = matrices(context, 1, "adj_y");
  require(context.op() != "BatchMatMul" || batch_of(a) == batch_of(b));
  std::vector<Scratch> conjugates;
  for (auto [view, adjoint] : {std::pair(&a, "adj_x"), std::pair(&b, "adj_y")}) {
    if (view->dtype != DType::kComplex64 || !context.attributes.flag(adjoint)) continue;
    conjugates.emplace_back(context.device, view->dtype, view->shape);
    map(context.device, "Conj", {*view}, conjugates.back());
    *view = conjugates.back();
  }
  multiply(context, a, b);
}

void bias_add(Context& context) {
  View input = around_channels(context, context.input(0));
  const View& bias = context.input(1);
  require(bias.shape == Dims{input.shape[1]});
  map(context.device, "AddV2", {input, bias.unsqueeze(1)},
      context.output(0, context.shape(0), {0}).reshape(input.shape));
}

void bias_gradient(Context& context) {
  View gradient = around_channels(context, context.input(0));
  reduce(context.device, Reducer::kSum, gradient, {true, false, true},
         context.output(0, {gradient.shape[1]}));
}

}  // namespace tfdml::ops
