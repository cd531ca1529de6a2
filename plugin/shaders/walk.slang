#pragma once

import strided;

// A macro, since a function would take its own copy of the whole constant block.
#define FIND_PLACE(place, walk, thread, operands)                          \
  place.quad = thread < walk.quads;                                        \
  place.position = place.quad ? 4 * thread : 3 * walk.quads + thread;      \
  [ForceUnroll] for (int i = 0; i < operands; i++) place.index[i] = 0;     \
  uint rest = place.position;                                              \
  for (uint axis = 0; axis < walk.rank; axis++) {                          \
    int digit = int(axis + 1 < walk.rank ? walk.sizes[axis].take(rest) : rest); \
    [ForceUnroll] for (int i = 0; i < operands; i++) {                     \
      place.index[i] += digit * walk.strides[axis][i / 4][i % 4];          \
    }                                                                      \
  }
