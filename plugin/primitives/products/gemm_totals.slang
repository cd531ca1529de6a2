// Brings together what a group's threads have summed down each column. The including file has
// share_quad() and shared_quad(), which use the slabs once they are free.
#pragma once

// `ranks` threads have a part of each of `quads` quads. The first rank knows `column`.
[ForceInline] void join_totals<let ranks : int, let quads : int>(Tile tile, Terms own, uint rank,
                                                                 uint quad, uint column) {
  [ForceUnroll] for (int which = 0; which < kMostColumnTotals; which++) {
    if (which < totals()) {
      share_quad(rank * quads + quad, own[which]);
      GroupMemoryBarrierWithGroupSync();
      if (rank == 0) {
        float4 total = own[which];
        [loop] for (uint other = 1; other < ranks; other++) total += shared_quad(other * quads + quad);
        leave_total_of_tile(tile, which, column, total);
      }
      GroupMemoryBarrierWithGroupSync();
    }
  }
}
