// Running totals along a line. Each member of a team has a stretch of the team's chunk, and learns
// from the others what comes before it. Variants: T, Wide and FLOATING.

import logarithms;

#include "team.slang"

PARAMETERS(ScanParameters);
TENSOR(0, T, source)
TENSOR(1, Wide, carries)
TENSOR(2, T, target)

typealias V = T.Value;

V nothing() {
#if FLOATING
  if (p.scanner == Scanner::kLogSumExp) return -infinity();
#endif
  return p.scanner == Scanner::kSum ? V(0) : V(1);
}

V combine(V a, V b) {
#if FLOATING
  if (p.scanner == Scanner::kLogSumExp) return log_add(a, b);
#endif
  return p.scanner == Scanner::kSum ? a + b : a * b;
}

PARTIAL(Total, Wide, nothing(), combine(a, b))

int index_of(Member member, uint k) {
  return member.index(p.teams, p.reverse != 0 ? p.teams.length - 1 - k : k, p.teams.length);
}

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  uint begin = (member.chunk * member.size + member.rank) * p.teams.steps;
  uint end = min(begin + p.teams.steps, member.end(p.teams));

  V total = nothing();
  if (p.totals_only != 0 || member.size > 1) {
    for (uint k = begin; k < end; k++) total = combine(total, source().load(index_of(member, k)));
    let joined = member.join(Total(total));
    if (p.totals_only != 0) {
      if (member.leads()) carries().store(member.chunk_index(p.teams), joined.total.value);
      return;
    }
    total = joined.before.value;
  }
  if (member.has_line && member.chunk > 0) {
    total = combine(carries().load(member.chunk_index(p.teams)), total);
  }
  for (uint k = begin; k < end; k++) {
    int index = index_of(member, k);
    V before = total;
    total = combine(total, source().load(index));
    target().store(index, p.exclusive != 0 ? before : total);
  }
}
