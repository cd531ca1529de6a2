// A thread for each output. Variants: AVERAGE, MAXIMUM or WINNER (the tap that MAXIMUM picks, as a
// float).

#include "window.slang"

TENSOR(0, T, input)
TENSOR(1, Out, output)

[shader("compute")]
[numthreads(64, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint batch = thread_index(group, local, 64);
  if (batch >= p.threads) return;
  uint channel = p.channel_groups.take(batch) * lanes;
  TAKE_TRIPLE(pixel, extent, batch);

  // Only the taps that fall on the image.
  int3 origin = window_origin(pixel), first, end;
  [ForceUnroll] for (int i = 0; i < 3; i++) {
    int round_up = int(p.dilation[i].value) - 1;
    first[i] = int(p.dilation[i].divide(uint(max(-origin[i], 0) + round_up)));
    end[i] = int(p.dilation[i].divide(uint(max(p.input.size[i] - origin[i], 0) + round_up)));
  }
  end = min(end, TRIPLE(window));

#if MAXIMUM || WINNER
  Lanes result = LOWEST, winner = float(tap_number(first));
#else
  Lanes result = 0;
#endif
  int3 tap;
  for (tap.x = first.x; tap.x < end.x; tap.x++) {
    for (tap.y = first.y; tap.y < end.y; tap.y++) {
      for (tap.z = first.z; tap.z < end.z; tap.z++) {
        Lanes value = LOAD(input, p.input.at(batch, origin + tap * TRIPLE(dilation), channel));
#if AVERAGE
        result += value;
#else
        [ForceUnroll] for (int i = 0; i < lanes; i++) {
          if (value[i] > result[i]) winner[i] = float(tap_number(tap));
#if MAXIMUM
          result[i] = maximum(result[i], value[i]);
#else
          if (value[i] > result[i]) result[i] = value[i];
#endif
        }
#endif
      }
    }
  }
#if AVERAGE
  result = averaged(result, pixel);
#elif WINNER
  result = winner;
#endif
  STORE(output, p.output.at(batch, pixel, channel), result);
}
