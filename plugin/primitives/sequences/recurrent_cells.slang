// What the cells of a recurrent layer do in one step, apart from its products. A row is one
// direction of one example. The including file says where the product comes from, with
// from_product(), and is given the next one's factors through to_product().
#pragma once

TENSOR(0, Bool, mask)
TENSOR(1, T, gates)  // What the input adds to each gate, and after the step its activation.
// Before each step that is bound, and after the last.
TENSOR(2, T, outputs)
TENSOR(3, T, states)  // A GRU has none, and keeps its candidate's recurrent sum here.

#define GATE(number) (first_gate + (number) * int(p.units))
#define NEXT (unit + int(p.rows * p.units))

#if !BACKWARD
TENSOR(4, T, bias)

#define EACH_LANE(name, f)                                       \
  Lanes name(Lanes x) {                                          \
    [ForceUnroll] for (int i = 0; i < lanes; i++) x[i] = f(x[i]); \
    return x;                                                    \
  }
float rectified(float x) { return maximum(x, 0); }
EACH_LANE(sigmoids, sigmoid)
EACH_LANE(tangents, hyperbolic_tangent)
EACH_LANE(relus, rectified)

void step(uint row, uint column, int unit, int first_gate, bool active) {
  int first_bias = int(p.batch.divide(row) * p.bias_stride + column);
  Lanes given[4] = {}, recurrent[4] = {};
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (i >= p.gates) continue;
    given[i] = LOAD(gates, GATE(i));
    recurrent[i] = from_product(row, i * p.units + column);
    if (p.has_bias != 0) recurrent[i] += LOAD(bias, first_bias + i * int(p.units));
  }
  Lanes previous = LOAD(outputs, unit), output, first = given[0] + recurrent[0];
  if (p.cell == Cell::kRelu || p.cell == Cell::kTanh) {
    output = first = p.cell == Cell::kRelu ? relus(first) : tangents(first);
  } else {
    first = sigmoids(first);
    Lanes second = sigmoids(given[1] + recurrent[1]), kept = recurrent[2];
    Lanes reset = p.cell == Cell::kGruResetFirst ? first : second;
    Lanes candidate = tangents(given[2] + (p.cell == Cell::kLstm ? kept : reset * kept));
    if (p.cell == Cell::kLstm) {
      Lanes last = sigmoids(given[3] + recurrent[3]), state = LOAD(states, unit);
      kept = active ? second * state + first * candidate : state;
      output = last * tangents(kept);
      STORE(gates, GATE(3), last);
    } else {
      Lanes update = p.cell == Cell::kGruResetFirst ? second : first;
      output = update * previous + (1 - update) * candidate;
    }
    STORE(gates, GATE(1), second);
    STORE(gates, GATE(2), candidate);
    STORE(states, NEXT, kept);
  }
  STORE(gates, GATE(0), first);
  if (!active) output = previous;
  STORE(outputs, NEXT, output);
  to_product(row, column, output);
}

#else
TENSOR(4, T, d_output)
TENSOR(5, T, d_past_product)  // From the next step, and then for the one before.
TENSOR(6, T, d_state)         // Likewise.
TENSOR(7, T, d_given)
TENSOR(8, T, d_recalled)  // Only a GRU's differs from that.

void step(uint row, uint column, int unit, int first_gate, bool active) {
  int carried = int(row * p.units + column);
  Lanes d_new = LOAD(d_output, unit) + from_product(row, column) + LOAD(d_past_product, carried);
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
    Lanes squashed = LOAD(states, NEXT);
    [ForceUnroll] for (int i = 0; i < lanes; i++) squashed[i] = hyperbolic_tangent(squashed[i]);
    Lanes total = LOAD(d_state, carried) + d_new * gate[3] * (1 - squashed * squashed);
    d[0] = total * gate[2] * gate[0] * (1 - gate[0]);
    d[1] = total * LOAD(states, unit) * gate[1] * (1 - gate[1]);
    d[2] = total * gate[0] * (1 - gate[2] * gate[2]);
    d[3] = d_new * squashed * gate[3] * (1 - gate[3]);
    STORE(d_state, carried, total * gate[1]);
  } else {
    bool resets_first = p.cell == Cell::kGruResetFirst;
    Lanes update = resets_first ? gate[1] : gate[0];
    reset = resets_first ? gate[0] : gate[1];
    d[2] = d_new * (1 - update) * (1 - gate[2] * gate[2]);
    Lanes d_update = d_new * (LOAD(outputs, unit) - gate[2]) * update * (1 - update);
    Lanes d_reset = d[2] * LOAD(states, NEXT) * reset * (1 - reset);
    d[0] = resets_first ? d_reset : d_update;
    d[1] = resets_first ? d_update : d_reset;
    d_old = d_new * update;
  }
  STORE(d_past_product, carried, d_old);
  [ForceUnroll] for (int i = 0; i < 4; i++) {
    if (i >= p.gates) continue;
    Lanes recalled = i == 2 ? d[i] * reset : d[i];
    STORE(d_given, GATE(i), d[i]);
    if (p.gates == 3) STORE(d_recalled, GATE(i), recalled);
    to_product(row, i * p.units + column, recalled);
  }
}
#endif

// `turn` counts the steps that are bound.
void run_cell(uint turn, uint row, uint column) {
  uint place = turn * p.rows + row;
  bool active = true;
  if (p.is_masked != 0) active = mask().load(int(place));
  step(row, column, int(place * p.units + column), int(place * p.gates * p.units + column), active);
}
