// The loop of a GEMM on a real GPU. A group stages slabs of A and B in groupshared memory, and
// fetches the next while it multiplies these. The including file has the stage, stage_block(), and
// the tile: short_of_registers, and Sums, with clear(), add_slabs() and write_sums().
#pragma once

#include "gemm_loader.slang"

[ForceInline] void stage<let extent : int, let is_b : bool>(Fetched<extent, is_b> fetched,
                                                            uint local) {
  typealias Own = Fetched<extent, is_b>;
  [ForceUnroll] for (int i = 0; i < Own.count; i++) {
    if (Own.has_block(local, i)) {
      stage_block(is_b, Own.block(local, i), Own.along_depth(), fetched.quad(i, 0), fetched.quad(i, 1));
    }
  }
}

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  keep_alive();
  Tile tile = Tile(group.x, height, width, false);
  Fetched<height, false> a_next = {};
  Fetched<width, true> b_next = {};
  int left = int(tile.depth_end - tile.depth_begin);
  locate_outers(tile, local);
  locate_step(tile, tile.depth_begin, local);
  GroupMemoryBarrierWithGroupSync();
  a_next.fetch(a_words, local);
  b_next.fetch(b_words, local);
  GroupMemoryBarrierWithGroupSync();

  Sums sums;
  clear(sums);
  [loop] while (left > 0) {
    // It equals `local`, but a compiler cannot tell, and so cannot keep all that follows from it in
    // registers for the whole loop.
    uint own = short_of_registers ? local + (uint(left) >> 31) : local;
    [branch] if (left < step) {
      a_next.cut_off(own, left);
      b_next.cut_off(own, left);
    }
    left -= step;
    stage(a_next, own);
    stage(b_next, own);
    locate_step(tile, tile.depth_end - left, local);
    GroupMemoryBarrierWithGroupSync();
    a_next.fetch(a_words, own);
    b_next.fetch(b_words, own);
    add_slabs(sums, local);
    GroupMemoryBarrierWithGroupSync();
  }
  write_sums(sums, tile, local);
}
