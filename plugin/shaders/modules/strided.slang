// Walks several views of one shape together, four neighbours at a time where their layout allows.
// plugin/primitives/walk.h describes the structs.

import elements;

static const uint max_rank = 8;
static const uint max_operands = 16;

struct Spread {
  Divisor span;
  uint threads, block_threads;
  uint block_elements, lanes;
  uint turns, period;
  uint2 padding;
};

// A thread's elements, in row-major order: one or a quad at every `period` from `position` on.
struct Share {
  bool quad;
  uint position, end;

  [ForceInline] __init(Spread spread, uint thread) {
    position = thread * spread.lanes;
    if (spread.turns > 1) {
      position += spread.span.divide(thread) * (spread.turns - 1) * spread.period;
    }
    end = min(position + spread.turns * spread.period, spread.block_elements);
    quad = spread.lanes == 4;
    if (thread >= spread.block_threads) {
      position = spread.block_elements + thread - spread.block_threads;
      end = position + 1;
      quad = false;
    }
  }
};

struct Walk {
  Spread spread;
  uint rank;
  Divisor sizes[max_rank];
  int4 strides[max_rank][max_operands / 4];
  int4 steps[max_operands / 4];
};

[ForceInline] E.Value[4] load_lanes<E : IElement>(Tensor<E> tensor, int index, bool neighbours) {
  if (neighbours) return tensor.load4(index);
  E.Value value = tensor.load(index);
  return {value, value, value, value};
}

[ForceInline] void store_lanes<E : IElement>(Tensor<E> tensor, int index, bool quad,
                                             E.Value values[4]) {
  if (quad) {
    tensor.store4(index, values);
  } else {
    tensor.store(index, values[0]);
  }
}
