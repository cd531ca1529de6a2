// Steps of a recurrent layer, in all its directions.
#pragma once

#include "shaders/types.h"

namespace tfdml {

// An LSTM's gates are in the order input, forget, candidate, output. A GRU's candidate comes last,
// after the reset and update gates in either order, and is reset after its product.
enum class Cell : uint32_t { kRelu, kTanh, kLstm, kGruResetFirst, kGruUpdateFirst };

// Where one dispatch runs many steps: its threads, and the most that gates × units may be.
static const uint32_t kRecurrenceGroupSize = 256;
static const uint32_t kWidestRecurrence = 1024;

struct RecurrentParameters {
  Divisor columns;  // The units, in lanes.
  Divisor batch, batch_quads, product_quads;
  uint rows, units, gates;
  Cell cell;
  uint is_masked, has_bias, bias_stride;
  uint product_columns, product_depth, splits, split_depth, turns;
};

}  // namespace tfdml
