// What the kernels that take indices share.
#pragma once

#include "ops/kernel.h"
#include "primitives/indexing/gather.h"
#include "primitives/indexing/scatter.h"
#include "tf/kernel/bounds.h"

namespace tfdml::ops {

// The sizes from axis `first` up to `last`.
inline Dims sizes_between(const Dims& shape, int first, int last) {
  require(0 <= first && first <= last && last <= std::ssize(shape));
  return {shape.begin() + first, shape.begin() + last};
}

// `leading`, then the sizes of `shape` from axis `first` on.
inline Dims joined(Dims leading, const Dims& shape, int first) {
  for (int64_t size : sizes_between(shape, first, static_cast<int>(shape.size()))) {
    leading.push_back(size);
  }
  return leading;
}

// A dense view as [the first `axes`, the rest].
inline View as_rows(const View& view, int axes = 1) {
  Dims sizes = view.fold(0, axes).shape;
  return view.reshape({sizes[1], sizes[2]});
}

inline bool ignores_bad_indices(Context& context) {
  if (!context.attributes.has("bad_indices_policy")) return false;
  const std::string& policy = context.attributes.text("bad_indices_policy");
  require(policy.empty() || policy == "DEFAULT" || policy == "ERROR" || policy == "IGNORE");
  return policy == "IGNORE";
}

// The rows that indices of [count, depth] name in an array of these sizes. One that names none is
// an error, unless the op is told to ignore it.
inline Scratch locate_checked(Context& context, const View& indices, const Dims& sizes) {
  if (ignores_bad_indices(context)) return locate(context.device, indices, sizes);
  int64_t shortest = sizes.empty() ? 0 : std::ranges::min(sizes);
  Fault fault = sizes.size() == 1 ? context.check_indices(indices, shortest)
                : is_known_within(context, indices, {0, shortest - 1.0}) ? kNoFault
                                                                         : context.fault();
  return locate(context.device, indices, sizes, {fault});
}

inline Scratch locate_checked(Context& context, const View& indices, int64_t size) {
  return locate_checked(context, indices.flat().unsqueeze(1), Dims{size});
}

// The rows that indices of any shape name along one axis.
inline Scratch locate_along(Context& context, const View& indices, int64_t size,
                            const IndexRules& rules) {
  return locate(context.device, indices.flat().unsqueeze(1), {size}, rules);
}

// The combiner that an op's name speaks of, and otherwise a sum.
Combiner combiner_of(const std::string& op);

// The last of some int32 or int64 values on the device, or `if_empty`. It waits for them, so it is
// for the size of an output that depends on data.
int64_t last_of(Device& device, const View& integers, int64_t if_empty);

// Where a dense bool view is true, as int32 of [1, count]. It waits for the count.
Scratch true_positions(Device& device, const View& mask);

}  // namespace tfdml::ops
