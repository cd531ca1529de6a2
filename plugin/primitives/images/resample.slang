// A thread for one or four channels of an output pixel: see primitives/images/resample.h. Variants: In,
// Out, and NEAREST, LINEAR or WEIGHTED.

#include "primitives/images/images_parameters.h"

PARAMETERS(ResampleParameters);
TENSOR(0, In, input)
// For each axis: where each output's taps start, then the taps as pairs of source and weight.
TENSOR(1, Int32, table)
TENSOR(2, Out, output)

int source(int tap) { return table().load(tap); }
float weight(int tap) { return asfloat(table().load(tap + 1)); }

In.Value[4] pixel(int image, int row_tap, int column_tap) {
  int index = image + source(row_tap) * p.row_stride + source(column_tap) * p.channels;
  return load_lanes(input(), index, p.lanes == 4);
}

#if !NEAREST
float4 values(int image, int row_tap, int column_tap) {
  let lanes = pixel(image, row_tap, column_tap);
  return float4(float(lanes[0]), float(lanes[1]), float(lanes[2]), float(lanes[3]));
}
float4 between(float4 first, float4 second, float share) {
  return first + (second - first) * share;
}
#endif

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 64), batch = thread;
  if (thread >= p.threads) return;
  int channel = int(p.channel_groups.take(batch)) * p.lanes;
  int x = int(p.column_table + p.width.take(batch)), y = int(p.height.take(batch));
  int image = int(batch) * p.batch_stride + channel, top = table().load(y), left = table().load(x);
#if NEAREST
  let result = pixel(image, top, left);
#elif LINEAR
  int bottom = top + 2, right = left + 2;
  float4 upper = between(values(image, top, left), values(image, top, right), weight(right));
  float4 lower = between(values(image, bottom, left), values(image, bottom, right), weight(right));
  let result = to_array(between(upper, lower, weight(bottom)));
#else
  int row_end = table().load(y + 1), column_end = table().load(x + 1);
  float4 sum = 0;
  for (int row = top; row < row_end; row += 2) {
    float4 along = 0;
    for (int column = left; column < column_end; column += 2) {
      along += weight(column) * values(image, row, column);
    }
    sum += weight(row) * along;
  }
  let result = to_array(sum);
#endif
  store_lanes(output(), int(thread) * p.lanes, p.lanes == 4, result);
}
