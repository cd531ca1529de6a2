// The position of the first extreme element. As on the CPU, NaN never wins.
// Variants: T, Out, Compared, WORST and BETTER (an operator).

#include "team.slang"

PARAMETERS(ArgReduceParameters);
TENSOR(0, T, source)
TENSOR(1, Int32, candidates)  // The winners of the pass before.
TENSOR(2, Out, target)

struct Best : IPartial {
  uint position;
  Compared.Value value;

  static const int words = Compared.size == 8 ? 3 : 2;
  static Best identity() { return {0, WORST}; }
  Best followed_by(Best other) {
    if (other.value BETTER value || (other.value == value && other.position < position)) return other;
    return this;
  }
  uint4 pack() { return uint4(position, Compared.encode(value), 0); }
  static Best unpack(uint4 bits) { return {bits.x, Compared.decode(bits.yz)}; }
};

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  Best best = Best.identity();
  for (uint k = member.begin(p.teams), end = member.end(p.teams); k < end; k += member.size) {
    uint position = k;
    if (p.first == 0) position = uint(candidates().load(member.index(p.teams, k, p.teams.length)));
    let value = source().load(member.index(p.teams, position, p.full_length));
    best = best.followed_by(Best(position, Compared.Value(value)));
  }
  uint winner = member.join(best).position;
  if (member.leads()) target().store(member.chunk_index(p.teams), Out.Value(winner));
}
