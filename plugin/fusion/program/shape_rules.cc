#include "fusion/program/shape_rules.h"

#include <algorithm>

#include "base/error.h"
#include "tf/kernel/op_traits.h"

namespace tfdml::fusion {
namespace {

Dims reshaped(const Dims& shape, Dims sizes) {
  int64_t elements = product(shape);
  auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) {
    *open = 1;
    // As TensorFlow does, where both are empty it leaves the sizes of zero out.
    auto without_zeros = [](Dims sizes) { return std::erase(sizes, 0), product(sizes); };
    *open = (product(sizes) ? elements : without_zeros(shape)) / without_zeros(sizes);
  }
  require(product(sizes) == elements);
  return sizes;
}

Dims squeezed(const Dims& shape, const Dims& axes) {
  auto rank = std::ssize(shape);
  for (int64_t axis : axes) require(axis >= -rank && axis < rank);
  Dims result;
  for (int64_t axis = 0; axis < rank; ++axis) {
    bool is_named = std::ranges::count(axes, axis) || std::ranges::count(axes, axis - rank);
    require(!is_named || shape[axis] == 1);
    if (axes.empty() ? shape[axis] != 1 : !is_named) result.push_back(shape[axis]);
  }
  return result;
}

Dims expanded(Dims shape, const Dims& axes) {
  auto rank = std::ssize(shape);
  require(axes.size() == 1 && axes[0] >= -rank - 1 && axes[0] <= rank);
  shape.insert(shape.begin() + (axes[0] + rank + 1) % (rank + 1), 1);
  return shape;
}

}  // namespace

Dims combined_shape(const Step& step, std::span<const Dims> operands) {
  // The old Select's condition, and the limits of a clip, may be scalars.
  const Dims& own = operands[step.role == Role::kSelect];
  bool broadcasts = has_trait(step.op, Trait::kBroadcasts);
  Dims shape = own;
  for (const Dims& each : operands) {
    bool may_be_scalar =
        step.role == Role::kClip || (step.role == Role::kSelect && &each == &operands[0]);
    bool is_bias = step.role == Role::kBias && &each != &own;
    require(broadcasts || (is_bias ? own.size() >= 2 && each == Dims{own.back()}
                                   : each == own || (may_be_scalar && each.empty())));
    shape = broadcast_shapes(shape, each);
  }
  return shape;
}

Dims viewed_shape(const Step& step, const Dims& shape, const Dims& sizes) {
  Role role = step.role;
  if (role == Role::kReshape) return reshaped(shape, sizes);
  if (role == Role::kSqueeze) return squeezed(shape, sizes);
  if (role == Role::kExpandDims) return expanded(shape, sizes);
  if (role == Role::kZerosLike || role == Role::kOnesLike) return shape;
  require(product(sizes) >= 0 && (role != Role::kFill || product(shape) == 1));
  View view = View::dense(0, step.dtype, role == Role::kFill ? Dims{} : shape);
  Dims result = role == Role::kTile ? Tiling(view, sizes).shape : view.broadcast_to(sizes).shape;
  require(product(result) >= 0);  // Neither negative nor overflowing.
  return result;
}

std::vector<bool> reduced_axes(const Step& step, const Dims& shape, const Dims& sizes) {
  auto rank = std::ssize(shape);
  std::vector<bool> reduced(rank,
                            step.role == Role::kChannelSum || step.role == Role::kHalfSquares);
  if (step.role == Role::kChannelSum) {
    require(rank >= 2);
    reduced.back() = false;
  }
  for (int64_t given : sizes) {
    require(given >= -rank && given < rank && !reduced[(given + rank) % rank]);
    reduced[(given + rank) % rank] = true;
  }
  return reduced;
}

}  // namespace tfdml::fusion
