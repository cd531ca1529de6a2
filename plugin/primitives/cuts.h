// Cutting work on tensors that span buffers, until one dispatch can be given each part.
#pragma once

#include <functional>
#include <optional>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

bool is_too_long(const Device& device, const View& view);

struct Cut {
  int axis;
  int64_t size, middle;

  // Half 0 or 1 of a view, along this axis or another of its size. A size of 1 is broadcast.
  View half(const View& view, int which) const { return half(view, which, axis); }
  View half(const View& view, int which, int own_axis) const;
  int64_t count(int which) const { return which ? size - middle : middle; }
};

// Across the longest stride of the first view that is too long, if any is.
std::optional<Cut> cut_for(const Device& device, std::span<const View> views);
inline std::optional<Cut> cut_for(const Device& device, const View& view) {
  return cut_for(device, {&view, 1});
}

// Calls `work(first, count)` on ranges of rows, so that no dense table is too long. They have the
// same number of rows. Each range but the last has a multiple of `unit`.
void in_ranges_of_rows(const Device& device, std::span<const View> tables, int64_t unit,
                       const std::function<void(int64_t first, int64_t count)>& work);
inline void in_ranges_of_rows(const Device& device, std::initializer_list<View> tables,
                              const std::function<void(int64_t first, int64_t count)>& work) {
  in_ranges_of_rows(device, std::span(tables), 1, work);
}

}  // namespace tfdml
