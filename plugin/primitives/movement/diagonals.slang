// A thread for each output: see primitives/movement/diagonals.h. Variants: T.

#include "primitives/movement/movement_parameters.h"

PARAMETERS(BandParameters);
TENSOR(0, T, matrices)
TENSOR(1, T, packed)
TENSOR(2, T, output)

int length_of(int diagonal) {
  return min(p.rows + min(diagonal, 0), p.columns - max(diagonal, 0));
}

int leading_padding(int diagonal) {
  bool at_right = (diagonal < 0 || p.upper_at_right != 0) && (diagonal > 0 || p.lower_at_right != 0);
  return at_right ? p.length - length_of(diagonal) : 0;
}

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256), rest = thread;
  if (thread >= p.threads) return;
  int part = int(p.parts.take(rest)), parts = int(p.parts.value);
  int x = int(p.width.take(rest)), y = int(p.height.take(rest)), batch = int(rest);
  uint2 value = part == 0 ? p.padding.xy : p.padding.zw;
  if (p.mode == BandMode::kPack) {
    int diagonal = p.highest - y, step = x - leading_padding(diagonal);
    if (step >= 0 && step < length_of(diagonal)) {
      int row = step - min(diagonal, 0);
      value = matrices().load(((batch * p.rows + row) * p.columns + row + diagonal) * parts + part);
    }
  } else {
    int diagonal = x - y;
    bool in_band = diagonal >= p.lowest && diagonal <= p.highest;
    if (p.mode == (in_band ? BandMode::kKeep : BandMode::kReplace)) {
      value = matrices().load(int(thread));
    } else if (in_band) {
      int row = batch * (p.highest - p.lowest + 1) + p.highest - diagonal;
      value = packed().load((row * p.length + leading_padding(diagonal) + min(x, y)) * parts + part);
    }
  }
  output().store(int(thread), value);
}
