#include "primitives/walk.h"

#include <algorithm>

namespace tfdml {
namespace {

// A GPU starts threads for nothing, and gets one turn. A software adapter spends longer on starting
// one than on its elements, so it gets no more threads than keep its cores busy.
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

Walk::Walk(const Device& device, std::span<const View> views, size_t first_output, int most_turns)
    : rank(views[0].rank()) {
  require(rank <= kMaxRank && views.size() <= hal::kMaxBindings);
  const Dims& shape = views[0].shape;
  int64_t elements = narrow(views[0].elements());
  int64_t lanes = goes_by_quads(views, first_output) ? 4 : 1, pieces = elements / lanes;

  // A turn takes whole slices of the outermost axis, so that every view moves by a fixed step.
  int64_t slice = elements / shape[0], slices = ceil_div(kSoftwareWave * lanes, slice);
  int64_t span = slices * slice / lanes;
  int64_t turns = std::min({pieces / kSoftwareThreads, pieces / span, int64_t{most_turns}});
  if (turns < 1 || !device.is_software()) turns = 1;
  int64_t block_threads = pieces / (span * turns) * span + std::min(pieces % (span * turns), span);
  spread.span = span;
  spread.threads = narrow(block_threads + elements % lanes);
  spread.block_threads = narrow(block_threads);
  spread.block_elements = narrow(pieces * lanes);
  spread.lanes = narrow(lanes);
  spread.turns = narrow(turns);
  spread.period = narrow(span * lanes);

  for (uint32_t axis = 0; axis < rank; ++axis) sizes[rank - 1 - axis] = shape[axis];
  for (size_t operand = 0; operand < views.size(); ++operand) {
    for (uint32_t axis = 0; axis < rank; ++axis) {
      strides[rank - 1 - axis][operand] = narrow(views[operand].strides[axis]);
    }
    if (turns > 1) steps[operand] = narrow(slices * views[operand].strides[0]);
  }
}

}  // namespace tfdml
