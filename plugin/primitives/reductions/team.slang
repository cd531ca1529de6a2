// Threads that work on one chunk of a line together: see team_parameters.h. They exchange values
// within a subgroup by shuffles, and beyond it through groupshared memory.
#pragma once

#include "primitives/reductions/team_parameters.h"

// What a stretch of a line amounts to.
interface IPartial {
  static const int words;  // How many of the packed ones matter.
  static This identity();
  This followed_by(This later);
  uint4 pack();
  static This unpack(uint4 bits);
}

groupshared uint exchanged[4][kTeamGroupSize];
// Partial results that one exchange through that memory brings together.
static const uint exchange_fan = 8;

#define EACH_WORD [ForceUnroll] for (int word = 0; word < P.words; word++)

#if !SUBGROUPS
uint number_by_subgroup(uint index_in_group) { return index_in_group; }
#elif defined(TARGET_SPIRV)
// Neither API promises that a subgroup's threads have neighbouring indices.
uint number_by_subgroup(uint index_in_group) {
  uint subgroup = spirv_asm { result:$$uint = OpLoad builtin(SubgroupId:uint) };
  return subgroup * WaveGetLaneCount() + WaveGetLaneIndex();
}
#else
// Direct3D does not number its waves, so they count themselves.
groupshared uint numbered;
uint number_by_subgroup(uint index_in_group) {
  if (index_in_group == 0) numbered = 0;
  GroupMemoryBarrierWithGroupSync();
  uint first = 0;
  if (WaveIsFirstLane()) InterlockedAdd(numbered, WaveGetLaneCount(), first);
  return WaveReadLaneFirst(first) + WaveGetLaneIndex();
}
#endif

// What the whole team's stretches amount to. Each member gets the same bits.
[ForceInline] P join_team<P : IPartial>(P own, uint local, uint spacing, uint size) {
  P total = own;
  uint distance = spacing, reach = spacing * size;
#if SUBGROUPS
  for (; distance < min(reach, WaveGetLaneCount()); distance *= 2) {
    uint4 bits = total.pack();
    EACH_WORD bits[word] = WaveReadLaneAt(bits[word], WaveGetLaneIndex() ^ distance);
    P other = P.unpack(bits), first = total, second = other;
    if ((local & distance) != 0) {
      first = other;
      second = total;
    }
    total = first.followed_by(second);
  }
#endif
  for (; distance < reach; distance *= exchange_fan) {
    uint4 bits = total.pack();
    EACH_WORD exchanged[word][local] = bits[word];
    GroupMemoryBarrierWithGroupSync();
    uint span = min(distance * exchange_fan, reach), first = local & ~(span - distance);
    total = P.identity();
    for (uint at = first; at < first + span; at += distance) {
      EACH_WORD bits[word] = exchanged[word][at];
      total = total.followed_by(P.unpack(bits));
    }
    GroupMemoryBarrierWithGroupSync();
  }
  return total;
}

// Every thread of the group must call join(), so one that has no line takes no steps, but stays.
struct Member {
  uint local;
  uint rank;  // Within its team, of `size`.
  uint size, spacing;
  uint outer, chunk, inner;
  bool has_line;

  __init(Teams teams, uint3 group, uint index_in_group) {
    local = number_by_subgroup(index_in_group);
    spacing = 1u << teams.width_log2;
    size = 1u << teams.size_log2;
    rank = local >> teams.width_log2 & (size - 1);
    outer = thread_index(group, local, kTeamGroupSize) >> (teams.width_log2 + teams.size_log2);
    inner = teams.column_blocks.take(outer) * spacing + (local & (spacing - 1));
    chunk = teams.chunks.take(outer);
    has_line = outer < teams.outer && inner < teams.inner;
  }

  // Members take every `size`-th element of the chunk, from begin() up to end().
  uint begin(Teams teams) { return chunk * size * teams.steps + rank; }
  uint end(Teams teams) { return has_line ? min(teams.length, (chunk + 1) * size * teams.steps) : 0; }
  bool leads() { return has_line && rank == 0; }
  // Of element k of this line, in an array whose lines have this length.
  int index(Teams teams, uint k, uint length) {
    return int((outer * length + k) * teams.inner + inner);
  }
  int chunk_index(Teams teams) { return index(teams, chunk, teams.chunks.value); }

  [ForceInline] P join<P : IPartial>(P own) { return join_team(own, local, spacing, size); }
};

// A partial result that is one value of an element.
#define PARTIAL(Name, Element, identity_value, combination)             \
  struct Name : IPartial {                                              \
    Element.Value value;                                                \
    static const int words = Element.size == 8 ? 2 : 1;                 \
    static Name identity() { return {identity_value}; }                 \
    Name followed_by(Name later) {                                      \
      Element.Value a = value, b = later.value;                         \
      return {combination};                                             \
    }                                                                   \
    uint4 pack() { return uint4(Element.encode(value), 0, 0); }            \
    static Name unpack(uint4 bits) { return {Element.decode(bits.xy)}; } \
  };
