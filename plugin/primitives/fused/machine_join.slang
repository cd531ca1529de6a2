// Brings together the totals of the interpreter's threads.
#pragma once

#include "machine.slang"
#include "team.slang"

groupshared float4 exchanged_totals[kInterpreterGroupSize];

// Of the threads that lie `spacing` apart within `reach`. Every thread of the group must call it.
[ForceInline] void join(inout Totals totals, bool joins_lanes, uint local, uint spacing, uint reach) {
  [ForceUnroll] for (int k = 0; k < kTotals; k++) {
    Fold fold = totals.fold(k);
    if (fold != Fold::kUnused) {
      float4 total = totals.values[k];
      if (joins_lanes) {
        total = Totals.folded(fold, total, total.zwxy);
        total = Totals.folded(fold, total, total.yxwz);
      }
      uint distance = spacing;
#if SUBGROUPS
      for (; distance < min(reach, WaveGetLaneCount()); distance *= 2) {
        uint4 bits = asuint(total);
        [ForceUnroll] for (int i = 0; i < 4; i++) {
          bits[i] = WaveReadLaneAt(bits[i], WaveGetLaneIndex() ^ distance);
        }
        total = Totals.folded(fold, total, asfloat(bits));
      }
#endif
      for (; distance < reach; distance *= exchange_fan) {
        exchanged_totals[local] = total;
        GroupMemoryBarrierWithGroupSync();
        uint span = min(distance * exchange_fan, reach), first = local & ~(span - distance);
        total = exchanged_totals[first];
        for (uint at = first + distance; at < first + span; at += distance) {
          total = Totals.folded(fold, total, exchanged_totals[at]);
        }
        GroupMemoryBarrierWithGroupSync();
      }
      totals.values[k] = total;
    }
  }
}
