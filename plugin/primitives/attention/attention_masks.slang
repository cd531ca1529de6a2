// Packs attention's masks as primitives/attention/attention_parameters.h describes: a group for each tile, and a thread
// for each block. Past the edge, the last row or column is repeated.

#include "attention_batch.slang"

PARAMETERS(AttentionMaskParameters);
TENSOR(0, Uint32, packed)
TENSOR(1, Uint8, mask_0)
TENSOR(2, Uint8, mask_1)
TENSOR(3, Uint8, mask_2)
TENSOR(4, Uint8, mask_3)

static const uint threads = kMaskTileWords - 1;
groupshared uint whole_tile;

[ForceInline] uint block_of(Tensor<Uint8> mask, AttentionLayout layout, int4 batch, uint2 first) {
  if (layout.is_given == 0) return ~0u;
  uint bits = 0;
  [loop] for (uint i = 0; i < 4; i++) {
    int row = batch_offset(layout, batch) + int(min(first.x + i, p.queries - 1)) * layout.row;
    [ForceUnroll] for (uint j = 0; j < 4; j++) {
      int value = mask.load(row + int(min(first.y + j, p.keys - 1)) * layout.column);
      bits |= min(value, 1) << (4 * i + j);
    }
  }
  if ((layout.element & kMaskIsInverted) != 0) bits ^= 0xffff;
  uint low = (layout.element & kMasksScores) != 0 ? bits : 0xffff;
  uint high = (layout.element & kMasksWeights) != 0 ? bits : 0xffff;
  return low | high << 16;
}

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint tile = launch.first_group + group.x, rest = tile;
  uint2 first = uint2(local / 8, local % 8) * 4;
  first.y += p.key_tiles.take(rest) * kMaskTile;
  first.x += p.query_tiles.take(rest) * kMaskTile;
  int4 batch = batch_position(p.batch, rest);
  uint word = block_of(mask_0(), p.masks[0], batch, first) &
              block_of(mask_1(), p.masks[1], batch, first) &
              block_of(mask_2(), p.masks[2], batch, first) &
              block_of(mask_3(), p.masks[3], batch, first);
  packed().store(int(tile * kMaskTileWords + local), word);

  if (local == 0) whole_tile = 0;
  GroupMemoryBarrierWithGroupSync();
  InterlockedOr(whole_tile, word);
  GroupMemoryBarrierWithGroupSync();
  if (local == 0) packed().store(int(tile * kMaskTileWords + threads), whole_tile);
}
