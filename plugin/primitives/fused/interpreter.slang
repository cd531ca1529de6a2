// Runs a short program of elementwise ops over broadcast views, four neighbours at a time where
// their layout allows.

#include "primitives/fused/interpreter_parameters.h"
#include "walk.slang"

PARAMETERS(InterpreterParameters);
static const int has_totals = 0;

#include "machine_strides.slang"
#include "machine.slang"

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, kInterpreterGroupSize);
  if (thread >= p.spread.threads) return;
  Items own = Items(p.spread, thread);
  Position at = Position(own.position, p.spread.rank, own.quad);
  EACH_ITEM at.is_inside[t] = own.position + t * p.spread.period < own.end;
  Totals none = Totals(0);
  run(at, 0, p.length, none);
}
