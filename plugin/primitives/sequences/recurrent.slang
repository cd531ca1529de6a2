// What the cells of a recurrent layer do in one step, apart from its products. A row is one
// direction of one example. Variants: T, lanes and WIDE, and BACKWARD for the gradient.

#include "lanes.slang"
#include "primitives/sequences/recurrent_parameters.h"

PARAMETERS(RecurrentParameters);
TENSOR(0, Bool, mask)
TENSOR(1, T, gates)  // What the input adds to each gate, and after the step its activation.
TENSOR(2, T, old_output)
TENSOR(3, T, old_state)
TENSOR(4, T, new_state)  // A GRU has none, and keeps its candidate's recurrent sum here.

#define GATE(number) (first_gate + (number) * int(p.units))

#if !BACKWARD
TENSOR(5, T, new_output)
TENSOR(6, T, recalled)  // The old output times the recurrent weights.
TENSOR(7, T, bias)

#define EACH_LANE(name, f)                                       \
  Lanes name(Lanes x) {                                          \
    [ForceUnroll] for (int i = 0; i < lanes; i++) x[i] = f(x[i]); \
    return x;                                                    \
  }
float rectified(float x) { return maximum(x, 0); }
EACH_LANE(sigmoids, sigmoid)
EACH_LANE(tangents, hyperbolic_tangent)
EACH_LANE(relus, rectified)

void step(int unit, int first_gate, int first_bias, bool active) {
  Lanes given[4] = {}, recurrent[4] = {};
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (i >= p.gates) continue;
    given[i] = LOAD(gates, GATE(i));
    recurrent[i] = LOAD(recalled, GATE(i));
    if (p.has_bias != 0) recurrent[i] += LOAD(bias, first_bias + i * int(p.units));
  }
  Lanes previous = LOAD(old_output, unit), output, first = given[0] + recurrent[0];
  if (p.cell == Cell::kRelu || p.cell == Cell::kTanh) {
    output = first = p.cell == Cell::kRelu ? relus(first) : tangents(first);
  } else {
    first = sigmoids(first);
    Lanes second = sigmoids(given[1] + recurrent[1]), kept = recurrent[2];
    Lanes reset = p.cell == Cell::kGruResetFirst ? first : second;
    Lanes candidate = tangents(given[2] + (p.cell == Cell::kLstm ? kept : reset * kept));
    if (p.cell == Cell::kLstm) {
      Lanes last = sigmoids(given[3] + recurrent[3]), state = LOAD(old_state, unit);
      kept = active ? second * state + first * candidate : state;
      output = last * tangents(kept);
      STORE(gates, GATE(3), last);
    } else {
      Lanes update = p.cell == Cell::kGruResetFirst ? second : first;
      output = update * previous + (1 - update) * candidate;
    }
    STORE(gates, GATE(1), second);
    STORE(gates, GATE(2), candidate);
    STORE(new_state, unit, kept);
  }
  STORE(gates, GATE(0), first);
  STORE(new_output, unit, active ? output : previous);
}

#else
TENSOR(5, T, d_output)
TENSOR(6, T, d_through_product)  // From the next step.
TENSOR(7, T, d_past_product)     // From the next step, and then for the one before.
TENSOR(8, T, d_state)            // Likewise.
TENSOR(9, T, d_given)
TENSOR(10, T, d_recalled)  // Only a GRU's differs from that.

void step(int unit, int first_gate, int first_bias, bool active) {
  Lanes d_new = LOAD(d_output, unit) + LOAD(d_through_product, unit) + LOAD(d_past_product, unit);
  Lanes gate[4] = {}, d[4] = {}, d_old = 0, reset = 1;
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (i < p.gates) gate[i] = LOAD(gates, GATE(i));
  }
  if (!active) {
    d_old = d_new;
  } else if (p.cell == Cell::kRelu) {
    d[0] = select(gate[0] > 0, d_new, Lanes(0));
  } else if (p.cell == Cell::kTanh) {
    d[0] = d_new * (1 - gate[0] * gate[0]);
  } else if (p.cell == Cell::kLstm) {
    Lanes squashed = LOAD(new_state, unit);
    [ForceUnroll] for (int i = 0; i < lanes; i++) squashed[i] = hyperbolic_tangent(squashed[i]);
    Lanes total = LOAD(d_state, unit) + d_new * gate[3] * (1 - squashed * squashed);
    d[0] = total * gate[2] * gate[0] * (1 - gate[0]);
    d[1] = total * LOAD(old_state, unit) * gate[1] * (1 - gate[1]);
    d[2] = total * gate[0] * (1 - gate[2] * gate[2]);
    d[3] = d_new * squashed * gate[3] * (1 - gate[3]);
    STORE(d_state, unit, total * gate[1]);
  } else {
    bool resets_first = p.cell == Cell::kGruResetFirst;
    Lanes update = resets_first ? gate[1] : gate[0];
    reset = resets_first ? gate[0] : gate[1];
    d[2] = d_new * (1 - update) * (1 - gate[2] * gate[2]);
    Lanes d_update = d_new * (LOAD(old_output, unit) - gate[2]) * update * (1 - update);
    Lanes d_reset = d[2] * LOAD(new_state, unit) * reset * (1 - reset);
    d[0] = resets_first ? d_reset : d_update;
    d[1] = resets_first ? d_update : d_reset;
    d_old = d_new * update;
  }
  STORE(d_past_product, unit, d_old);
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (i < p.gates) STORE(d_given, GATE(i), d[i]);
    if (i < 3 && p.gates == 3) STORE(d_recalled, GATE(i), i == 2 ? d[i] * reset : d[i]);
  }
}
#endif

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint row = thread_index(group, local, 64);
  if (row >= p.threads) return;
  uint column = lanes * p.columns.take(row);
  bool active = true;
  if (p.is_masked != 0) active = mask().load(int(row));
  step(int(row * p.units + column), int(row * p.gates * p.units + column),
       int(p.batch.divide(row) * p.bias_stride + column), active);
}
