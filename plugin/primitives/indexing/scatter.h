// Writing rows by index. Updates are sorted by row and combined in their given order, with no
// atomics: the result is the same on every run, and the cost does not depend on the target's size.
#pragma once

#include <optional>

#include "primitives/indexing/indexing_parameters.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// kAssign heeds only the first.
struct ScatterOptions {
  bool sorted = false;    // The rows do not fall, so need no sort.
  bool replaces = false;  // A row that has updates forgets its value.
  Average average = Average::kNone;
  std::optional<View> sources = {};  // Update i is updates[sources[i]]; these are rows too.
  std::optional<View> weights = {};  // A factor for each update, in the accumulator's type.
};

// target[rows[i], :] is combined with updates[i, :]. `rows` come from locate(), `target` is dense,
// and `updates` may have any strides.
void scatter(Device& device, Combiner combiner, const View& rows, const View& updates,
             const View& target, const ScatterOptions& options = {});

}  // namespace tfdml
