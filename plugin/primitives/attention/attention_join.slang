// Brings together what the threads that share some own rows have of them. The including file has
// slab_quad() and set_slab_quad().
#pragma once

float4 joined(float4 x, float4 y, bool takes_largest) { return takes_largest ? max(x, y) : x + y; }

float4 join_row(Place place, float4 x, bool takes_largest) {
#if defined(BY_SUBGROUP) && defined(TARGET_SPIRV)
  if (WaveGetLaneCount() >= across) {
    [ForceUnroll] for (uint distance = 1; distance < across; distance *= 2) {
      x = joined(x, WaveReadLaneAt(x, WaveGetLaneIndex() ^ distance), takes_largest);
    }
    return x;
  }
#endif
  GroupMemoryBarrierWithGroupSync();
  set_slab_quad(place.local, x);
  GroupMemoryBarrierWithGroupSync();
  uint first = place.local / across * across;
  x = slab_quad(first);
  [loop] for (uint n = 1; n < across; n++) x = joined(x, slab_quad(first + n), takes_largest);
  return x;
}
