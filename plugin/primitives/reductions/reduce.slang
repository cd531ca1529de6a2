// Variants: In, Out, Wide (what results are kept in), IDENTITY, COMBINE (of `a` and `b`), FLOATING,
// lanes (1 or 4, where the pass counts quads) and SHIFTED (each element x becomes exp(x - the peak
// of its row)).

#include "team.slang"

PARAMETERS(ReduceParameters);
TENSOR(0, In, source)
TENSOR(1, Out, target)
TENSOR(2, In, peaks)

typealias V = Wide.Value;
PARTIAL(Result, Wide, IDENTITY, COMBINE)

#define EACH_LANE [ForceUnroll] for (int i = 0; i < lanes; i++)

V combine(V a, V b) { return COMBINE; }

V finish(V a) {
#if FLOATING
  if (p.last != 0 && p.divisor != 1) a = divide(a, V(p.divisor));
  if (p.last != 0 && p.norm == Norm::kEuclidean) a = square_root(a);
#endif
  return a;
}

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  V results[4] = {IDENTITY, IDENTITY, IDENTITY, IDENTITY};
  uint begin = member.begin(p.teams), end = member.end(p.teams);
  int index = member.index(p.teams, begin, p.teams.length);
  bool squares = p.first != 0 && p.norm != Norm::kNone;
#if SHIFTED
  V peak = peaks().load(member.has_line ? int(member.outer) : 0);
#endif
  for (uint k = begin; k < end; k += member.size, index += int(member.size * p.teams.inner)) {
    V values[4] = load_lanes(source(), lanes * index, lanes == 4);
#if SHIFTED
    EACH_LANE values[i] = exponential(values[i] - peak);
#elif FLOATING
    EACH_LANE values[i] = squares ? values[i] * values[i] : values[i];
#endif
    EACH_LANE results[i] = combine(results[i], values[i]);
  }

  int place = member.chunk_index(p.teams);
  if (lanes == 4 && p.joins_lanes == 0) {
    EACH_LANE results[i] = finish(member.join(Result(results[i])).value);
    if (member.leads()) target().store4(4 * place, results);
    return;
  }
  if (lanes == 4) {
    results[0] = combine(combine(results[0], results[1]), combine(results[2], results[3]));
  }
  V result = finish(member.join(Result(results[0])).value);
  if (member.leads()) target().store(place, result);
}
