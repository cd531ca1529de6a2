// Running totals along a line. Each member of a team has a stretch of the team's chunk, and learns
// from the others where that starts and ends. Variants: T, Wide and FLOATING.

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

// The running total some way into a stretch that amounts to `whole`, and that takes it from `start`
// to `end`. Those were rounded in another order, so it is held to them: then, as in a plain loop, it
// never falls at a positive term, and stays level over a zero.
V between(V start, V end, V so_far, V whole) {
  V total = combine(start, so_far);
#if FLOATING
  if (so_far == whole || (so_far < whole ? total > end : so_far > whole && total < end)) return end;
#endif
  return total;
}

void publish(uint local, V value) {
  uint2 bits = Wide.encode(value);
  GroupMemoryBarrierWithGroupSync();
  exchanged[0][local] = bits.x;
  exchanged[1][local] = bits.y;
  GroupMemoryBarrierWithGroupSync();
}
V published(uint local) { return Wide.decode(uint2(exchanged[0][local], exchanged[1][local])); }

int index_of(Member member, uint k) {
  return member.index(p.teams, p.reverse != 0 ? p.teams.length - 1 - k : k, p.teams.length);
}

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  uint begin = (member.chunk * member.size + member.rank) * p.teams.steps;
  uint end = min(begin + p.teams.steps, member.end(p.teams));

  V own = nothing(), before = nothing();
  bool is_alone = member.size == 1 && p.teams.chunks.value == 1;
  for (uint k = begin; k < end && !is_alone; k++) own = combine(own, source().load(index_of(member, k)));
  V through = own, whole = own;
  if (member.size > 1) {
    // Sklansky's scan. Neighbours differ only in what they add first, which keeps them in order.
    uint first = member.local - member.rank * member.spacing;
    publish(member.local, through);
    for (uint span = 1; span < member.size; span *= 2) {
      uint last_before = (member.rank & ~(span - 1)) - 1;
      if ((member.rank & span) != 0) {
        through = combine(published(first + last_before * member.spacing), through);
      }
      publish(member.local, through);
    }
    if (member.rank > 0) before = published(member.local - member.spacing);
    whole = published(first + (member.size - 1) * member.spacing);
  }
  int chunk = member.chunk_index(p.teams);
  if (p.totals_only != 0) {
    if (member.leads()) carries().store(chunk, whole);
    return;
  }
  if (member.has_line && p.teams.chunks.value > 1) {
    V start = member.chunk > 0 ? carries().load(chunk - int(p.teams.inner)) : nothing();
    V finish = carries().load(chunk);
    before = between(start, finish, before, whole);
    through = between(start, finish, through, whole);
  }
  V so_far = nothing(), total = before;
  for (uint k = begin; k < end; k++) {
    int index = index_of(member, k);
    V previous = total;
    so_far = combine(so_far, source().load(index));
    total = is_alone ? so_far : between(before, through, so_far, own);
    target().store(index, p.exclusive != 0 ? previous : total);
  }
}
