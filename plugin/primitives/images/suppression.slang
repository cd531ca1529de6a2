// Greedy non-maximum suppression. A group has one class of one example, and a thread the same boxes in
// every round: it drops those that overlap the last pick, and offers the best of the rest.

#include "primitives/images/suppression_parameters.h"
#include "team.slang"

PARAMETERS(SuppressionParameters);
TENSOR(0, Float32, boxes)
TENSOR(1, Float32, scores)  // Minus infinity once a box is picked or dropped.
TENSOR(2, Int32, picks)
TENSOR(3, Float32, picked_scores)
ERROR_FLAG(4)

struct Leader : IPartial {
  float score;
  int box;
  uint is_tied;

  static const int words = 3;
  static Leader identity() { return {-infinity(), -1, 0}; }
  Leader followed_by(Leader other) {
    if (other.score == score) return {score, min(box, other.box), box >= 0 ? 1 : 0};
    if (other.score > score) return other;
    return this;
  }
  uint4 pack() { return uint4(asuint(score), uint(box), is_tied, 0); }
  static Leader unpack(uint4 bits) { return {asfloat(bits.x), int(bits.y), bits.z}; }
};

// Its lower corner, and then its upper.
float4 corners(int origin, int box) {
  float4 given = to_vector(boxes().load4(origin + box * p.box_stride));
  if (!is_finite(given.x + given.y + given.z + given.w)) fault();
  return float4(min(given.xy, given.zw), max(given.xy, given.zw));
}

float area(float2 sides) { return sides.x * sides.y; }

float overlap(float4 a, float4 b) {
  float first = area(a.zw - a.xy), second = area(b.zw - b.xy);
  float common = area(max(min(a.zw, b.zw) - max(a.xy, b.xy), 0));
  return first <= 0 || second <= 0 ? 0 : divide(common, first + second - common);
}

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint index: SV_GroupIndex) {
  uint local = number_by_subgroup(index), problem = launch.first_group + group.x, example = problem;
  int origin = int(p.classes.take(example)) * p.class_stride;
  origin += int(example) * p.example_stride;
  int last = p.begin > 0 ? picks().load(int(problem * p.picks + p.begin - 1)) : 0;
  for (uint round = p.begin; round < p.end && last >= 0; round++) {
    float4 picked = corners(origin, last);
    Leader own = Leader.identity();
    for (int box = int(local); box < p.boxes; box += kTeamGroupSize) {
      int at = int(problem * p.boxes) + box;
      float score = scores().load(at);
      if (!(score > p.least_score) || is_nan(score)) continue;
      if (round > 0 && (box == last || overlap(corners(origin, box), picked) > p.most_overlap)) {
        scores().store(at, -infinity());
      } else {
        own = own.followed_by(Leader(score, box, 0));
      }
    }
    Leader best = join_team(own, local, 1, kTeamGroupSize);
    last = best.box;
    if (local == 0) {
      if (p.refuses_ties != 0 && best.is_tied != 0) fault();
      picks().store(int(problem * p.picks + round), last);
      picked_scores().store(int(problem * p.picks + round), best.score);
    }
  }
}
