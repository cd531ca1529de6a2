#include "fusion/program/shape_rules.h"

#include <algorithm>

#include "base/error.h"
#include "primitives/fused/interpreter.h"

namespace tfdml::fusion {
namespace {

void expect(bool condition, const auto&... message) {
  if (!condition) throw Error(ErrorCode::kInvalidArgument, message...);
}

Dims reshaped(const Dims& shape, Dims sizes) {
  int64_t elements = product(shape);
  auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) {
    *open = 1;
    int64_t given = product(sizes);
    // As TensorFlow does, where both are empty it leaves the sizes of zero out.
    auto without_zeros = [](Dims sizes) { return std::erase(sizes, 0), product(sizes); };
    int64_t whole = given ? elements : without_zeros(shape), part = without_zeros(sizes);
    expect(elements == 0 || whole % part == 0, "Input to reshape is a tensor with ", elements,
           " values, but the requested shape requires a multiple of ", given);
    *open = whole / part;
  }
  expect(product(sizes) == elements, "Input to reshape is a tensor with ", elements,
         " values, but the requested shape has ", product(sizes));
  return sizes;
}

Dims squeezed(const Dims& shape, const Dims& axes) {
  auto rank = std::ssize(shape);
  for (int64_t axis : axes) {
    expect(axis >= -rank && axis < rank, "Tried to squeeze dim index ", axis, " for tensor with ",
           rank, " dimensions.");
  }
  Dims result;
  for (int64_t axis = 0; axis < rank; ++axis) {
    bool is_named = std::ranges::count(axes, axis) || std::ranges::count(axes, axis - rank);
    expect(!is_named || shape[axis] == 1, "Can not squeeze dim[", axis,
           "], expected a dimension of 1, got ", shape[axis]);
    if (axes.empty() ? shape[axis] != 1 : !is_named) result.push_back(shape[axis]);
  }
  return result;
}

Dims expanded(Dims shape, const Dims& axes) {
  auto rank = std::ssize(shape);
  expect(axes.size() == 1, "'dim' must be a tensor with a single value");
  expect(axes[0] >= -rank - 1 && axes[0] <= rank, "Tried to expand dim index ", axes[0],
         " for tensor with ", rank, " dimensions.");
  shape.insert(shape.begin() + (axes[0] + rank + 1) % (rank + 1), 1);
  return shape;
}

}  // namespace

Dims combined_shape(const Step& step, const Dims& a, const Dims& b) {
  bool broadcasts = step.role == Role::kSelect ||
                    (step.role == Role::kFormula && fusible_formulas()[step.formula].broadcasts);
  try {
    require(broadcasts ||
            (step.role == Role::kBias ? a.size() >= 2 && b == Dims{a.back()} : a == b));
    return broadcast_shapes(a, b);
  } catch (const Declined&) {
    throw Error(ErrorCode::kInvalidArgument, "Incompatible shapes: ", describe(a), " vs. ",
                describe(b));
  }
}

Dims viewed_shape(const Step& step, const Dims& shape, const Dims& sizes) {
  Role role = step.role;
  try {
    if (role == Role::kReshape) return reshaped(shape, sizes);
    if (role == Role::kSqueeze) return squeezed(shape, sizes);
    if (role == Role::kExpandDims) return expanded(shape, sizes);
    if (role == Role::kZerosLike || role == Role::kOnesLike) return shape;
    require(product(sizes) >= 0 && (role != Role::kFill || product(shape) == 1));
    View view = View::dense(0, step.dtype, role == Role::kFill ? Dims{} : shape);
    Dims result = role == Role::kTile ? Tiling(view, sizes).shape : view.broadcast_to(sizes).shape;
    require(product(result) >= 0);  // Neither negative nor overflowing.
    return result;
  } catch (const Declined&) {
    const char* op = role == Role::kReshape ? "Reshape"
                     : role == Role::kTile  ? "Tile"
                     : role == Role::kFill  ? "Fill"
                                            : "BroadcastTo";
    throw Error(ErrorCode::kInvalidArgument, op, " cannot take shape ", describe(shape),
                role == Role::kTile ? " with the multiples " : " to the shape ", describe(sizes));
  }
}

std::vector<bool> reduced_axes(const Step& step, const Dims& shape, const Dims& sizes) {
  auto rank = std::ssize(shape);
  std::vector<bool> reduced(rank,
                            step.role == Role::kChannelSum || step.role == Role::kHalfSquares);
  if (step.role == Role::kChannelSum) {
    expect(rank >= 2, "Input tensor must be at least 2D: ", describe(shape));
    reduced.back() = false;
  }
  for (int64_t given : sizes) {
    expect(given >= -rank && given < rank, "Invalid reduction dimension (", given,
           " for input with ", rank, " dimension(s)");
    int64_t axis = (given + rank) % rank;
    expect(!reduced[axis],
           "Invalid reduction arguments: Axes contains duplicate dimension: ", axis);
    reduced[axis] = true;
  }
  return reduced;
}

}  // namespace tfdml::fusion
