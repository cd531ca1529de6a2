// One step of a recurrent layer, in all its directions.
#pragma once

#include "shaders/types.h"

namespace tfdml {

// An LSTM's gates are in the order input, forget, candidate, output. A GRU's candidate comes last,
// after the reset and update gates in either order, and is reset after its product.
enum class Cell : uint32_t { kRelu, kTanh, kLstm, kGruResetFirst, kGruUpdateFirst };

struct RecurrentParameters {
  Divisor columns;  // The units, in lanes.
  Divisor batch;
  uint threads, units, gates;
  Cell cell;
  uint is_masked, has_bias, bias_stride;
};

}  // namespace tfdml
