// Walks several views of one shape together, four neighbours a thread where their layout allows.

import elements;

static const uint max_rank = 8;
static const uint max_operands = 16;

struct Walk {
  uint quads;    // The first threads take four elements each, the rest one.
  uint threads;
  uint rank;
  uint padding;
  Divisor sizes[max_rank];                   // Innermost first.
  int4 strides[max_rank][max_operands / 4];  // Of each operand.

};

struct Place<let operands : int> {
  bool quad;
  uint position;  // In row-major order.
  int index[operands];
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
