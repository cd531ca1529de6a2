// Writes each piece of the target: from the source, or the value where it lies outside that.

#include "primitives/movement/pad_parameters.h"

PARAMETERS(PadParameters);
TENSOR(0, Uint32, source)
TENSOR(1, Uint32, target)

static const uint threads = 256;

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint piece = (launch.first_group + group.x) * threads * p.items + local;
  uint end = min(piece + threads * p.items, p.pieces);
  for (; piece < end; piece += threads) {
    uint rest = piece;
    int from = 0, stride = 1;
    bool is_inside = true;
    [ForceUnroll] for (int axis = 0; axis < kMostPadAxes; axis++) {
      int index = int(p.target_sizes[axis].take(rest)) - p.before[axis];
      is_inside = is_inside && index >= 0 && index < p.source_sizes[axis];
      from += index * stride;
      stride *= p.source_sizes[axis];
    }
    uint bytes = 4 * p.words, byte = launch.offsets[0].x + (is_inside ? uint(from) * bytes : 0);
    if (p.words == 4) {
      uint4 bits = load_words(source_words, byte);
      store_words(target_words, launch.offsets[0].y + piece * bytes, is_inside ? bits : p.value);
    } else {
      uint bits = source_words.Load(byte);
      target_words.Store(launch.offsets[0].y + piece * bytes, is_inside ? bits : p.value.x);
    }
  }
}
