// Runs a program that also reduces: a team of threads takes a chunk of a line.

#include "primitives/fused/interpreter_parameters.h"

PARAMETERS(LineInterpreterParameters);
static const int has_totals = 1;

#include "machine_strides.slang"
#include "machine_join.slang"

// As [total, outer, chunk, inner].
void leave_partial_totals(Member member, Totals totals, bool quad) {
  uint count = p.teams.outer * p.teams.chunks.value * p.teams.inner;
  [ForceUnroll] for (int k = 0; k < kTotals; k++) {
    if (totals.fold(k) != Fold::kUnused) {
      uint index = k * count + member.chunk_index(p.teams), first = launch.offsets[3][3];
      if (quad) {
        store_words(t15_words, first + 16 * index, asuint(totals.values[k]));
      } else {
        t15_words.Store(first + 4 * index, asuint(totals.values[k].x));
      }
    }
  }
}

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  bool quads = p.lanes == 4, along = p.quads_lie_along != 0, is_partial = p.leaves_partial_totals != 0;
  Totals totals = Totals(p.folds);
  // One loop serves both parts of the program, so that the machine is compiled once.
  [loop] for (uint part = 0; part < 2; part++) {
    bool is_body = part == 0;
    uint end = is_body ? member.end(p.teams) : member.leads() && !is_partial ? 1 : 0;
    [loop] for (uint k = is_body ? member.begin(p.teams) : 0; k < end;
                k += items * member.size) {
      uint position = uint(member.index(p.teams, k, p.teams.length)) * p.lanes;
      Position at = Position(position, p.rank, quads && (is_body || !along));
      EACH_ITEM at.is_inside[t] = k + t * member.size < end;
      run(at, is_body ? 0 : p.middle, is_body ? p.middle : p.length, totals);
    }
    if (is_body) {
      join(totals, quads && along, member.local, member.spacing, member.spacing * member.size);
    }
  }
  if (is_partial && member.leads()) leave_partial_totals(member, totals, quads && !along);
}
