// Which pixel a max pool picks, with a thread for each output. Variants: T, and ARGMAX (the value
// and its index) or else the element of `others` at that pixel.

#include "primitives/convolution/window_parameters.h"

PARAMETERS(PoolChoiceParameters);
TENSOR(0, T, input)
TENSOR(1, T, output)
#if ARGMAX
TENSOR(2, Int64, indices)
#else
TENSOR(2, T, others)
#endif

int offset(int3 pixel, int channel, int4 strides) {
  int4 parts = int4(pixel, channel) * strides;
  return parts.x + parts.y + parts.z + parts.w;
}

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint batch = thread_index(group, local, 64);
  if (batch >= p.threads) return;
  int channel = int(p.channels.take(batch));
  int3 pixel;
  [ForceUnroll] for (int i = 2; i >= 0; i--) pixel[i] = int(p.extent[i].take(batch));
  int image = int(batch) * p.input_batch;

  int3 origin = pixel * p.stride.xyz - p.padding.xyz, at;
  int3 first = max(origin, 0), end = min(origin + p.window.xyz, p.size.xyz);
  int chosen = offset(first, channel, p.input_strides);
  float best = input().load(image + chosen);
  for (at.x = first.x; at.x < end.x; at.x++) {
    for (at.y = first.y; at.y < end.y; at.y++) {
      for (at.z = first.z; at.z < end.z; at.z++) {
        int index = offset(at, channel, p.input_strides);
        float value = input().load(image + index);
        if (value > best) {
          best = value;
          chosen = index;
        }
      }
    }
  }
  int target = int(batch) * p.output_batch + offset(pixel, channel, p.output_strides);
#if ARGMAX
  output().store(target, best);
  indices().store(target, int64_t(int(batch) * p.indexed_batch + chosen));
#else
  output().store(target, others().load(image + chosen));
#endif
}
