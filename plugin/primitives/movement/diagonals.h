// Bands of diagonals, within matrices or packed one to a row.
#pragma once

#include "primitives/movement/copy.h"

namespace tfdml {

// Diagonal d holds the elements whose column is their row plus d. The packed form is
// [..., diagonals(), length()], with the highest diagonal first.
struct Band {
  int64_t rows, columns;
  int64_t lowest, highest;
  // Whether short diagonals above and below the main one are padded at their start, not their end.
  bool upper_at_right = false, lower_at_right = false;

  int64_t diagonals() const { return highest - lowest + 1; }
  int64_t length() const;
};

// All views are dense, and of any plain dtype.

// Zeros what lies outside the band.
void keep_band(Device& device, const Band& band, const View& matrices, const View& output);
void pack_band(Device& device, const Band& band, const View& matrices, const Element& padding,
               const View& output);
// What lies outside the band is `padding`, or comes from `matrices`.
void unpack_band(Device& device, const Band& band, const View& packed, const Element& padding,
                 const View& output);
void replace_band(Device& device, const Band& band, const View& packed, const View& matrices,
                  const View& output);

}  // namespace tfdml
