// Walks several views of one shape together, four neighbours at a time where their layout allows.
#pragma once

#include "primitives/elementwise/walk_parameters.h"

// A thread's elements, in row-major order: one or a quad at every `period` from `position` on.
struct Items {
  bool quad;
  uint position, end;

  [ForceInline] __init(Spread spread, uint thread) {
    position = thread * spread.lanes;
    if (spread.items > 1) {
      position += spread.span.divide(thread) * (spread.items - 1) * spread.period;
    }
    end = min(position + spread.items * spread.period, spread.block_elements);
    quad = spread.lanes == 4;
    if (thread >= spread.block_threads) {
      position = spread.block_elements + thread - spread.block_threads;
      end = position + 1;
      quad = false;
    }
  }
};
