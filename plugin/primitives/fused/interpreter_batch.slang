// Runs several programs, each over tensors of its own that are dense or hold one value. A group
// works on one of them.

#include "primitives/fused/interpreter_parameters.h"

PARAMETERS(BatchInterpreterParameters);
static const int has_totals = 1;

#include "machine_memory.slang"

struct Position {
  bool quad;
  bool is_inside[items];  // An item past the end repeats the first.
  uint index, period;

  [ForceInline] Place place(uint number) {
    FlatOperand operand = p.operands[number];
    uint slot = operand.binding;
    uint size = operand.format == Format::kFloat32 ? 4 : operand.format == Format::kBool ? 1 : 2;
    uint first = launch.offsets[slot / 4][slot % 4] + operand.offset, step = operand.stride * size;
    Place result = {slot, size, operand.format, step == 0, {}};
    EACH_ITEM result.bytes[t] = first + (t > 0 && is_inside[t] ? index + t * period : index) * step;
    return result;
  }
};

#include "machine_join.slang"

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint index_in_group: SV_GroupIndex) {
  uint local = number_by_subgroup(index_in_group);
  uint chunk = launch.first_group + group.x, number = 0;
  [ForceUnroll] for (int i = 0; i < kMostSegments - 1; i++) {
    number += chunk >= p.segments[i].end_group ? 1 : 0;
  }
  if (number > 0) chunk -= p.segments[number - 1].end_group;
  Segment segment = p.segments[number];
  uint period = kInterpreterGroupSize * segment.lanes, span = segment.steps * period;
  bool quads = segment.lanes == 4;
  Totals totals = Totals(segment.folds);
  // One loop serves both parts of the program, so that the machine is compiled once.
  [loop] for (uint part = 0; part < (segment.folds != 0 ? 2 : 1); part++) {
    bool is_body = part == 0;
    uint index = is_body ? chunk * span + local * segment.lanes : chunk + local;
    uint end = is_body ? min(segment.elements, (chunk + 1) * span) : chunk + 1;
    [loop] for (; index < end; index += items * period) {
      Position at = {quads && is_body, {}, index, period};
      EACH_ITEM at.is_inside[t] = index + t * period < end;
      run(at, is_body ? segment.begin : segment.middle, is_body ? segment.middle : segment.end, totals);
    }
    if (is_body) join(totals, quads, local, 1, kInterpreterGroupSize);
  }
}
