// Where each of [lines, count] values belongs among the sorted [lines, length] keys. Variants: Key.

#include "primitives/indexing/indexing_parameters.h"

PARAMETERS(SearchParameters);
TENSOR(0, Key, keys)
TENSOR(1, Key, values)
TENSOR(2, Int32, places)

#include "bisect.slang"

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64);
  if (thread >= p.threads) return;
  uint first = p.count.divide(thread) * p.length;
  Key.Value value = values().load(int(thread));
  places().store(int(thread), int(count_before(first, p.length, value, p.after_equals != 0)));
}
