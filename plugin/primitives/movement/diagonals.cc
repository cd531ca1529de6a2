#include "primitives/movement/diagonals.h"

#include <algorithm>

#include "primitives/launch.h"
#include "primitives/movement/movement_parameters.h"

namespace tfdml {
namespace {

using enum BandMode;

void run(Device& device, BandMode mode, const Band& band, const View& matrices, const View& packed,
         const Element& padding, const View& output) {
  if (output.empty()) return;
  // No shader type is 16 bytes long, so two threads share such an element.
  int64_t parts = size_of(output.dtype) == 16 ? 2 : 1;
  narrow(parts * std::max(matrices.elements(), packed.elements()));
  BandParameters parameters{parts,
                            mode == kPack ? band.length() : band.columns,
                            mode == kPack ? band.diagonals() : band.rows,
                            {padding[0], padding[1], padding[2], padding[3]},
                            mode,
                            parts * output.elements(),
                            narrow(band.rows),
                            narrow(band.columns),
                            narrow(band.lowest),
                            narrow(band.highest),
                            narrow(band.length()),
                            band.upper_at_right,
                            band.lower_at_right};
  // An empty view is never read, but something must be bound.
  launch(device, shader({"diagonals", parts == 2 ? "bits64" : bits_of(output.dtype)}),
         {reads(matrices.empty() ? output : matrices), reads(packed.empty() ? output : packed),
          writes(output)},
         parameters, parameters.threads, 48 * parameters.threads);
}

}  // namespace

int64_t Band::length() const {
  return std::min(rows + std::min<int64_t>(highest, 0), columns - std::max<int64_t>(lowest, 0));
}

void keep_band(Device& device, const Band& band, const View& matrices, const View& output) {
  run(device, kKeep, band, matrices, matrices, {}, output);
}

void pack_band(Device& device, const Band& band, const View& matrices, const Element& padding,
               const View& output) {
  run(device, kPack, band, matrices, matrices, padding, output);
}

void unpack_band(Device& device, const Band& band, const View& packed, const Element& padding,
                 const View& output) {
  run(device, kUnpack, band, packed, packed, padding, output);
}

void replace_band(Device& device, const Band& band, const View& packed, const View& matrices,
                  const View& output) {
  run(device, kReplace, band, matrices, packed, {}, output);
}

}  // namespace tfdml
