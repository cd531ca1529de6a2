// The interpreter's position in broadcast views.
#pragma once

#include "machine_memory.slang"

struct Position {
  bool quad;
  bool is_inside[items];  // An item past the end repeats the first.
  uint rank;
  int4 low, high;  // The first item's index along each axis.

  [ForceInline] __init(uint position, uint given_rank, bool is_quad) {
    quad = is_quad;
    is_inside = {};
    rank = given_rank;
    low = high = 0;
    low.x = int(position);
    if (rank > 1) {
      [ForceUnroll] for (int i = 0; i < 4; i++) low[i] = int(p.sizes[i].take(position));
    }
    if (rank > 4) {
      [ForceUnroll] for (int i = 0; i < 4; i++) high[i] = int(p.sizes[4 + i].take(position));
    }
  }

  [ForceInline] Place place(uint slot) {
    int4 strides = p.operands[slot].strides[0];
    int index = inner_product(low, strides);
    if (rank > 4) index += inner_product(high, p.operands[slot].strides[1]);
    uint size = p.operands[slot].size, step = uint(p.operands[slot].step) * size;
    uint first = launch.offsets[slot / 4][slot % 4] + uint(index) * size;
    Place result = {slot, size, p.operands[slot].format, strides.x == 0, {}};
    EACH_ITEM result.bytes[t] = t > 0 && is_inside[t] ? first + t * step : first;
    return result;
  }
};
