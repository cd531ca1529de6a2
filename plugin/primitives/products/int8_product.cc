#include "primitives/products/int8_product.h"

#include <algorithm>
#include <string>

#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/products/int8_product_parameters.h"

namespace tfdml {
namespace {

// The depth is split to keep a group short, and further while that leaves a card cores to fill.
constexpr int64_t kLongestInt8Split = 4096, kShortestInt8Split = 512, kInt8GroupsWanted = 256;
constexpr int64_t kDeepestInt8Slab = 64;

View batch_axes_of(View view) {
  view.shape.resize(view.rank() - 2);
  view.strides.resize(view.shape.size());
  return view;
}

Int8Operand int8_operand(const View& batch, int64_t lines, int64_t line_stride,
                         int64_t depth_stride) {
  Int8Operand operand{
      .line_stride = narrow(line_stride), .depth_stride = narrow(depth_stride), .lines = lines};
  bool aligned = starts_on_quad(batch);
  for (int axis = 0; axis < batch.rank(); ++axis) {
    operand.batch_strides[batch.rank() - 1 - axis] = narrow(batch.strides[axis]);
    aligned &= batch.shape[axis] == 1 || batch.strides[axis] % 4 == 0;
  }
  if (aligned && depth_stride == 1 && line_stride % 4 == 0) operand.word_axis = WordAxis::kDepth;
  if (aligned && line_stride == 1 && depth_stride % 4 == 0) operand.word_axis = WordAxis::kLines;
  return operand;
}

}  // namespace

void int8_product(Device& device, const View& a, const View& b, const View& out) {
  require(b.dtype == DType::kInt8 && out.dtype == DType::kInt32 && out.is_dense());
  if (out.empty()) return;
  int64_t rows = a.size(-2), depth = a.size(-1), columns = b.size(-1);
  if (depth == 0) return fill(device, out);
  narrow(out.elements());
  for (const View* view : {&a, &b}) narrow(view->region().end - view->region().begin);

  View batch[] = {batch_axes_of(a), batch_axes_of(b)};
  collapse(batch);
  require(batch[0].rank() <= int{kMostInt8BatchAxes});
  int64_t row_stride = a.strides[a.rank() - 2];
  // Batches that share one right-hand side are just more rows, which fill tiles better.
  if (batch[1].strides.back() == 0 && batch[0].strides.back() == rows * row_stride) {
    rows *= std::exchange(batch[0].shape.back(), 1);
    batch[1].shape.back() = 1;
  }

  auto tiles_of = [&](int64_t edge) {
    return batch[0].elements() * ceil_div(rows, edge) * ceil_div(columns, edge);
  };
  int64_t edge = std::min(rows, columns) > 64 && tiles_of(128) >= kInt8GroupsWanted / 4 ? 128 : 64;
  int64_t split_depth =
      std::clamp(depth * tiles_of(edge) / kInt8GroupsWanted, kShortestInt8Split, kLongestInt8Split);
  split_depth = ceil_div(split_depth, kDeepestInt8Slab) * kDeepestInt8Slab;
  int64_t splits = ceil_div(depth, split_depth), groups = narrow(tiles_of(edge) * splits);
  Int8ProductParameters parameters{
      .column_tiles = ceil_div(columns, edge),
      .row_tiles = ceil_div(rows, edge),
      .splits = splits,
      .batch = {1, 1, 1, 1},
      .left = int8_operand(batch[0], rows, row_stride, a.strides.back()),
      .right = int8_operand(batch[1], columns, b.strides.back(), b.strides[b.rank() - 2]),
      .depth = depth,
      .split_depth = split_depth,
      .stores_quads = splits == 1 && columns % 4 == 0 && starts_on_quad(out)};
  std::ranges::reverse_copy(batch[0].shape, parameters.batch);
  if (splits > 1) fill(device, out);
  const hal::Shader& program = shader({"int8_product", std::to_string(edge)});
  launch(device, program, {reads(a), reads(b), writes(out)}, parameters,
         groups * program.group_size, tiles_of(edge) * edge * edge * (depth + kDeepestInt8Slab));
}

}  // namespace tfdml
