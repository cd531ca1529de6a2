#include "primitives/elementwise/walk.h"

#include <algorithm>

namespace tfdml {
namespace {

// A GPU starts threads for nothing, and gives each one item. A software adapter spends longer on
// starting one than on its elements, so it gets no more threads than keep its cores busy.
constexpr int64_t kSoftwareThreads = 4096;
constexpr int64_t kSoftwareWave = 8;

bool goes_by_quads(std::span<const View> views, size_t first_output) {
  int inner = views[0].rank() - 1;
  bool by_quads = inner == 0 || views[0].shape[inner] % 4 == 0;
  for (size_t operand = 0; operand < views.size(); ++operand) {
    const View& view = views[operand];
    bool aligned = view.strides[inner] == 1 && starts_on_quad(view);
    for (int axis = 0; axis < inner; ++axis) aligned &= view.strides[axis] % 4 == 0;
    by_quads &= aligned || (view.strides[inner] == 0 && operand < first_output);
  }
  return by_quads;
}

}  // namespace

Walk plan_walk(const Device& device, std::span<const View> views, size_t first_output,
               int most_items, bool allows_quads) {
  int rank = views[0].rank();
  require(rank <= int{kMaxWalkRank} && views.size() <= kMaxTensors);
  const Dims& shape = views[0].shape;
  int64_t elements = narrow(views[0].elements());
  int64_t lanes = allows_quads && goes_by_quads(views, first_output) ? 4 : 1,
          pieces = elements / lanes;

  // A thread's items lie whole slices of the outermost axis apart, so that every view moves by a
  // fixed step.
  int64_t slice = elements / shape[0], slices = ceil_div(kSoftwareWave * lanes, slice);
  int64_t span = slices * slice / lanes;
  int64_t items = std::min({pieces / kSoftwareThreads, pieces / span, int64_t{most_items}});
  if (items < 1 || !device.features().software) items = 1;
  int64_t block_threads = pieces / (span * items) * span + std::min(pieces % (span * items), span);
  Walk walk{{.span = span,
             .threads = block_threads + elements % lanes,
             .block_threads = block_threads,
             .block_elements = pieces * lanes,
             .lanes = lanes,
             .items = items,
             .period = span * lanes,
             .rank = rank}};

  for (int axis = 0; axis < rank; ++axis) walk.sizes[rank - 1 - axis] = shape[axis];
  for (size_t i = 0; i < views.size(); ++i) {
    for (int axis = 0; axis < rank; ++axis) {
      walk.strides[rank - 1 - axis][i / 4][i % 4] = narrow(views[i].strides[axis]);
    }
    if (items > 1) walk.steps[i / 4][i % 4] = narrow(slices * views[i].strides[0]);
  }
  return walk;
}

}  // namespace tfdml
