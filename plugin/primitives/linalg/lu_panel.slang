// Gaussian elimination with partial pivoting on a few columns, in place, with a team for each matrix.
// A member touches only its own rows: those that are swapped pass through groupshared memory.
// Variants: T.

#include "primitives/linalg/linalg_parameters.h"
#include "shared_values.slang"
#include "team.slang"

PARAMETERS(PanelParameters);
TENSOR(0, T, matrices)
TENSOR(1, Int32, distances)  // How far below each column's diagonal its pivot was.
TENSOR(2, Int32, origins)    // Where each row began.
ERROR_FLAG(3)

typealias V = T.Value;

struct Pivot : IPartial {
  uint row;
  V magnitude;

  static const int words = T.size == 8 ? 3 : 2;
  static Pivot identity() { return {0, -1}; }
  Pivot followed_by(Pivot other) {
    if (other.magnitude > magnitude || (other.magnitude == magnitude && other.row < row)) return other;
    return this;
  }
  uint4 pack() { return uint4(row, T.encode(magnitude), 0); }
  static Pivot unpack(uint4 bits) { return {bits.x, T.decode(bits.yz)}; }
};

// A team has at least as many members as the panel has columns.
SHARED_VALUES(T, pivot_rows, kTeamGroupSize)
SHARED_VALUES(T, displaced_rows, kTeamGroupSize)

#define EACH_OWN_ROW for (uint i = member.rank; i < end; i += member.size)
#define EACH_COLUMN for (uint k = 0; k < p.width; k++)
#define AT(row, column) int(corner + (column) * p.size + (row))

[shader("compute")]
[numthreads(kTeamGroupSize, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  Member member = Member(p.teams, group, local);
  uint end = member.end(p.teams), team = member.local - member.rank;
  uint diagonal = member.outer * p.size + p.first, corner = diagonal * p.size + p.first;
  for (uint j = 0; j < p.width; j++) {
    Pivot best = Pivot.identity();
    EACH_OWN_ROW {
      V magnitude = abs(matrices().load(AT(i, j)));
      // As on the CPU, a NaN is the pivot only if it is on the diagonal.
      if (is_nan(magnitude)) magnitude = i == j ? V(infinity()) : V(-1);
      if (i >= j) best = best.followed_by(Pivot(i, magnitude));
    }
    uint chosen = member.join(best).row;
    bool has_chosen = member.has_line && (chosen & (member.size - 1)) == member.rank;
    bool has_diagonal = member.has_line && j == member.rank;
    if (has_chosen) EACH_COLUMN set_pivot_rows(team + k, matrices().load(AT(chosen, k)));
    if (has_diagonal) EACH_COLUMN set_displaced_rows(team + k, matrices().load(AT(j, k)));
    GroupMemoryBarrierWithGroupSync();
    if (has_chosen) EACH_COLUMN matrices().store(AT(chosen, k), displaced_rows(team + k));
    if (has_diagonal) EACH_COLUMN matrices().store(AT(j, k), pivot_rows(team + k));

    V pivot = pivot_rows(team + j);
    EACH_OWN_ROW {
      if (i <= j) continue;
      V multiple = matrices().load(AT(i, j));
      if (pivot != 0 || is_nan(pivot)) multiple = divide(multiple, pivot);
      matrices().store(AT(i, j), multiple);
      for (uint k = j + 1; k < p.width; k++) {
        matrices().store(AT(i, k), matrices().load(AT(i, k)) - multiple * pivot_rows(team + k));
      }
    }
    if (member.leads()) {
      int upper = int(diagonal + j), lower = int(diagonal + chosen), origin = origins().load(lower);
      distances().store(upper, lower - upper);
      origins().store(lower, origins().load(upper));
      origins().store(upper, origin);
      // The CPU's search for the smallest pivot passes over any NaN but a first one.
      if (p.needs_inverse != 0 && (pivot == 0 || (is_nan(pivot) && p.first + j == 0))) fault();
    }
    GroupMemoryBarrierWithGroupSync();
  }
}
