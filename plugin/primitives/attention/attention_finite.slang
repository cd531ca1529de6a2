// Notes for each tile of rows whether the queries, keys and values there are all finite, and the
// output's gradient too, which is bound in the statistics' place.

#define FORWARD 1
#define SPARING 0
#define INPUT p.query.element
static const int side = 32, blocks = 1, width = side;

#include "attention_operands.slang"

groupshared uint all_finite;

[ForceInline] bool is_all_finite(Rows rows, uint local) {
  uint4 largest = 0;
  for (uint column = local % across * 4; column < rows.depth; column += side) {
    EACH_OWN largest = max(largest, asuint(rows.quad(local / across * 4 + i, column)) & 0x7fffffff);
  }
  return all(largest < 0x7f800000);
}

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  static_assert(side == kMaskTile, "a flag is for a tile of the masks");
  Place place = Place(group.x, local);
  uint first = place.own_start;
  if (local == 0) all_finite = 1;
  GroupMemoryBarrierWithGroupSync();
  bool own = is_all_finite(Rows(query(), p.query, place, first, p.queries, p.depth), local) &&
             is_all_finite(Rows(key(), p.key, place, first, p.keys, p.depth), local) &&
             is_all_finite(Rows(value(), p.value, place, first, p.keys, p.value_depth), local);
  if (p.d_output.is_given != 0) {
    own = own && is_all_finite(Rows(statistics(), p.d_output, place, first, p.queries, p.value_depth), local);
  }
  if (!own) InterlockedAnd(all_finite, 0);
  GroupMemoryBarrierWithGroupSync();
  if (local == 0) target_words.Store(target().at(place.offset(p.finite, first / side)), all_finite);
}
