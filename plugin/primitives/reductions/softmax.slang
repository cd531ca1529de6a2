// A team for each row, which it reads three times: the last two find it in the cache. A thread
// writes only what it has itself read, so the target may be the source.
// Variants: T, and lanes (1 or 4, where the teams count quads).

#include "team.slang"

PARAMETERS(SoftmaxParameters);
TENSOR(0, T, source)
TENSOR(1, T, target)

PARTIAL(Peak, Float32, -infinity(), maximum(a, b))
PARTIAL(Sum, Float32, 0, a + b)

#define EACH_ITEM for (int index = first; index < end; index += lanes * int(member.size))
#define EACH_LANE [ForceUnroll] for (int i = 0; i < lanes; i++)

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  int first = lanes * member.index(p.teams, member.rank, p.teams.length);
  int end = member.has_line ? lanes * member.index(p.teams, p.teams.length, p.teams.length) : first;

  float peak = -infinity();
  EACH_ITEM {
    let x = load_lanes(source(), index, lanes == 4);
    EACH_LANE peak = maximum(peak, x[i]);
  }
  peak = member.join(Peak(peak)).value;

  float4 sums = 0;
  EACH_ITEM {
    let x = load_lanes(source(), index, lanes == 4);
    EACH_LANE sums[i] += exponential(x[i] - peak);
  }
  float total = member.join(Sum((sums.x + sums.y) + (sums.z + sums.w))).value;

  float log_total = logarithm(total);
  EACH_ITEM {
    var x = load_lanes(source(), index, lanes == 4);
    if (p.logarithmic != 0) {
      EACH_LANE x[i] = (x[i] - peak) - log_total;
    } else {
      // The total is at least 1, or NaN.
      EACH_LANE x[i] = refined_quotient(exponential(x[i] - peak), total);
    }
    store_lanes(target(), index, lanes == 4, x);
  }
}
