#include <cstring>

#include "primitives/cuts.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/movement/pad_parameters.h"

namespace tfdml {
namespace {

// It takes dense views whose borders fall between whole words.
bool try_pad_in_one_pass(Device& device, const View& from, const View& to, const Dims& before,
                         const Element& value) {
  if (from.empty() || from.shape == to.shape || !from.is_dense() || !to.is_dense()) return false;
  if (is_too_long(device, from) || is_too_long(device, to)) return false;
  struct Axis {
    int64_t source, target, before;
  };
  // Innermost first, from the bytes of an element. An axis with no border joins the next.
  int64_t size = size_of(to.dtype);
  std::vector<Axis> axes{{size, size, 0}};
  for (int i = to.rank() - 1; i >= 0; --i) {
    if (axes.back().source != axes.back().target) axes.push_back({1, 1, 0});
    int64_t unit = axes.back().source;
    axes.back() = {unit * from.shape[i], unit * to.shape[i], unit * before[i]};
  }
  auto alignment = static_cast<int64_t>(from.address | to.address) | axes[0].source |
                   axes[0].target | axes[0].before;
  int64_t piece = alignment % 16 == 0 ? 16 : 4;
  if (axes.size() > kMostPadAxes || alignment % piece != 0 || size > piece) return false;
  axes[0] = {axes[0].source / piece, axes[0].target / piece, axes[0].before / piece};
  axes.resize(kMostPadAxes, {1, 1, 0});

  // A software adapter spends longer on starting a thread than on a piece.
  PadParameters parameters{.pieces = to.bytes() / piece,
                           .words = piece / 4,
                           .items = device.features().software ? 16 : 1};
  for (size_t i = 0; i < axes.size(); ++i) {
    parameters.target_sizes[i] = axes[i].target;
    parameters.source_sizes[i] = narrow(axes[i].source);
    parameters.before[i] = narrow(axes[i].before);
  }
  for (int64_t byte = 0; byte < 16; byte += size) {
    std::memcpy(reinterpret_cast<char*>(parameters.value.items) + byte, value.data(), size);
  }
  launch(device, shader({"pad"}), {reads(from), writes(to)}, parameters,
         ceil_div(parameters.pieces, parameters.items), 32 * parameters.pieces);
  return true;
}

}  // namespace

void pad(Device& device, const View& from, const View& to, const Dims& before,
         const Element& value) {
  View inside = to;
  for (int axis = 0; axis < to.rank(); ++axis) {
    inside = inside.slice(axis, before[axis], from.shape[axis]);
  }
  if (try_pad_in_one_pass(device, from, to, before, value)) return;
  if (from.shape != to.shape) fill(device, to, value);
  copy(device, from, inside);
}

}  // namespace tfdml
