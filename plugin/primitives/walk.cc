#include "primitives/walk.h"

namespace tfdml {

Walk::Walk(std::span<const View> views, size_t first_output) : rank(views[0].rank()) {
  require(rank <= kMaxRank && views.size() <= hal::kMaxBindings);
  int inner = views[0].rank() - 1;
  bool by_quads = rank == 1 || views[0].shape[inner] % 4 == 0;
  for (size_t operand = 0; operand < views.size(); ++operand) {
    const View& view = views[operand];
    bool aligned = view.strides[inner] == 1 && view.address % (4 * size_of(view.dtype)) == 0;
    for (int axis = 0; axis <= inner; ++axis) {
      strides[inner - axis][operand] = narrow(view.strides[axis]);
      aligned &= axis == inner || view.strides[axis] % 4 == 0;
    }
    by_quads &= aligned || (view.strides[inner] == 0 && operand < first_output);
  }
  for (int axis = 0; axis <= inner; ++axis) sizes[inner - axis] = views[0].shape[axis];
  uint32_t elements = narrow(views[0].elements());
  quads = by_quads ? elements / 4 : 0;
  threads = elements - 3 * quads;
}

}  // namespace tfdml
