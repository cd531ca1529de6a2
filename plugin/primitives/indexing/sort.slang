// One pass of a stable merge sort, over each line of [lines, length]. Neighbouring sorted runs merge
// `fan` at a time: each key finds its place by a search in each of the others. Variants: Key.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(SortParameters);
TENSOR(0, Key, keys)
TENSOR(1, Int32, order)
TENSOR(2, Key, merged_keys)
TENSOR(3, Int32, merged_order)

#include "bisect.slang"

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  uint line_index = thread;
  uint position = p.length.take(line_index), merge = position;
  uint rank = p.run.take(merge), own = p.fan.take(merge);
  Key.Value key = keys().load(int(thread));
  for (uint other = 0; other < p.fan.value && rank < p.merged_run; other++) {
    uint begin = (merge * p.fan.value + other) * p.run.value;
    if (begin >= p.length.value) break;
    uint count = other == own ? 0 : min(p.run.value, p.length.value - begin);
    rank += count_before(thread - position + begin, count, key, other < own);
  }
  if (rank >= p.merged_run) return;
  int place = int(line_index * p.merged_length + merge * p.merged_run + rank);
  int origin = int(position);
  if (p.first == 0) origin = order().load(int(thread));
  merged_keys().store(place, key);
  merged_order().store(place, origin);
}
