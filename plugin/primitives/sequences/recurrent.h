// A recurrent layer over whole sequences. What the input adds is one product for all steps. Where
// the recurrent weights are small, one dispatch then runs many steps. Otherwise a step is one
// product and one dispatch of cells, for all directions together.
#pragma once

#include <optional>

#include "primitives/sequences/recurrent_parameters.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

inline int64_t gates_of(Cell cell) { return cell < Cell::kLstm ? 1 : cell == Cell::kLstm ? 4 : 3; }

// The first axis is the direction.
struct RecurrentWeights {
  View input;                          // [., features, gates × units]
  View recurrent;                      // [., units, gates × units]
  View input_bias;                     // [., gates × units]
  std::optional<View> recurrent_bias;  // Likewise.
};

// [directions, batch, units] each. Only an LSTM has a state.
struct RecurrentCarry {
  View output;
  std::optional<View> state;
};

// What the gradient needs of each step, in the order that they were taken. All are dense.
struct RecurrentHistory {
  View gates;            // [steps, directions, batch, gates × units]
  View outputs, states;  // [1 + steps, directions, batch, units]
};

struct RecurrentLayer {
  Cell cell;
  int first_reversed;  // This direction and any later one start at the last step.
  RecurrentWeights weights;
  View x;                    // [steps, batch, features]
  std::optional<View> mask;  // [steps, batch]. Where it is false, a step repeats the one before.
  RecurrentHistory history;

  // One direction of an array in the history's order, as [steps, batch, .] in the input's.
  View in_time(const View& taken, int64_t direction) const;
  View output(int64_t direction) const;
  RecurrentCarry last() const;
};

// Fills the history.
void run_recurrent(Device& device, const RecurrentLayer& layer, const RecurrentCarry& first);

struct RecurrentGradients {
  View outputs;          // Given: dense [steps, directions, batch, units], in the history's order.
  RecurrentCarry last;   // Given.
  RecurrentCarry first;  // Written, as the rest are.
  RecurrentWeights weights;
  View x;
};

void recurrent_gradient(Device& device, const RecurrentLayer& layer, const RecurrentGradients& d);

}  // namespace tfdml
