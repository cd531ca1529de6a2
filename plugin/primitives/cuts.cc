#include "primitives/cuts.h"

#include <algorithm>

namespace tfdml {

bool is_too_long(const Device& device, const View& view) {
  if (!is_spanning(view.address) || view.empty()) return false;
  Region region = view.region();
  return region.end - region.begin > device.memory.longest_part();
}

View Cut::half(const View& view, int which, int own_axis) const {
  return view.shape[own_axis] == 1 ? view : view.slice(own_axis, which * middle, count(which));
}

std::optional<Cut> cut_for(const Device& device, std::span<const View> views) {
  for (const View& view : views) {
    if (!is_too_long(device, view)) continue;
    auto reach = [&](int axis) { return std::abs(view.strides[axis]) * (view.shape[axis] - 1); };
    int axis = 0;
    for (int other = 1; other < view.rank(); ++other) {
      if (reach(other) > reach(axis)) axis = other;
    }
    int64_t size = view.shape[axis];
    return Cut{axis, size, size < 8 ? size / 2 : size / 8 * 4};  // Quads stay aligned.
  }
  return std::nullopt;
}

void in_ranges_of_rows(const Device& device, std::span<const View> tables, int64_t unit,
                       const std::function<void(int64_t, int64_t)>& work) {
  int64_t rows = tables[0].shape[0], most = rows;
  for (const View& table : tables) {
    if (!is_too_long(device, table)) continue;
    auto fitting = static_cast<int64_t>(device.memory.longest_part()) / (table.bytes() / rows);
    most = std::min(most, std::max(fitting / unit * unit, unit));
  }
  for (int64_t first = 0; first < rows; first += most) work(first, std::min(most, rows - first));
}

}  // namespace tfdml
