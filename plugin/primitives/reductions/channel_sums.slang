// A thread sums one column of a chunk of rows: see primitives/reductions/channel_sums.h. Variants: T.

#include "primitives/reductions/team_parameters.h"

PARAMETERS(ChannelSumsParameters);
TENSOR(0, T, input)
TENSOR(1, T, weights)
TENSOR(2, Float32, means)
TENSOR(3, Float32, partial)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint chunk = thread_index(group, local, 64);
  if (chunk >= p.threads) return;
  uint column = p.columns.take(chunk), end = min((chunk + 1) * p.chunk_rows, p.rows);
  float mean = means().load(int(p.after.divide(column))), total = 0, products = 0;
  for (uint row = chunk * p.chunk_rows; row < end; row++) {
    int index = int(row * p.columns.value + column);
    float deviation = input().load(index) - mean, weight = deviation;
    if (p.weighted != 0) weight = weights().load(index);
    total += weight;
    products += weight * deviation;
  }
  partial().store(int(2 * chunk * p.columns.value + column), total);
  partial().store(int((2 * chunk + 1) * p.columns.value + column), products);
}
