// One pass of a Stockham transform. Its radix can be in the thousands, as each butterfly is itself
// a transform, done in groupshared memory by decimation in frequency.

import complex;

#include "primitives/signals/fft_parameters.h"

PARAMETERS(FftParameters);
TENSOR(0, Complex64, source)
TENSOR(1, Complex64, source_weights)
TENSOR(2, Complex64, target_weights)
TENSOR(3, Complex64, target)

static const uint threads = 256;
// The gaps spread strides that are powers of two over the memory banks.
groupshared float2 tile[kFftTile + kFftTile / 32 + kFftTile / 256];
uint spaced(uint index) { return index + index / 32 + index / 256; }

// Which point of which transform a thread moves. Neighbouring threads take neighbours in memory.
struct Place {
  uint slot, member, outer, in_line, inner;
  bool exists;

  __init(uint first_transform, uint item, bool along_points) {
    if (along_points) {
      member = p.points.take(item);
      slot = item;
    } else {
      slot = p.side_by_side.take(item);
      member = item;
    }
    outer = first_transform + slot;
    exists = outer < p.transforms;
    inner = p.inner.take(outer);
    in_line = p.per_line.take(outer);
  }

  int index(uint stored, uint position) {
    return int((outer * stored + position) * p.inner.value + inner);
  }
};

bool is_own_mirror_image(uint position) { return position == 0 || 2 * position == p.period; }

float2 fetch(Place place, uint position) {
  if (position >= p.source.count) return 0;
  bool halved = p.source.format == LineFormat.kHalf, mirrored = halved && 2 * position > p.period;
  int index = place.index(p.source.stored, mirrored ? p.period - position : position);
  float2 value = 0;
  if (p.source.format == LineFormat.kReal) {
    value.x = Tensor<Float32>(source().words, source().base).load(index);
  } else {
    value = source().load(index);
  }
  if (mirrored) value.y = -value.y;
  if (halved && is_own_mirror_image(position)) value.y = 0;
  if (p.source.weighted != 0) value = times(value, source_weights().load(int(position)));
  return value;
}

void put(Place place, uint position, float2 value) {
  if (position >= p.target.count) return;
  if (p.target.weighted != 0) value = times(value, target_weights().load(int(position)));
  if (p.target.format == LineFormat.kHalf && is_own_mirror_image(position)) value.y = 0;
  // The phase of silence is then 0 and not pi.
  value = select(value == 0, float2(0), value);
  int index = place.index(p.target.stored, position);
  if (p.target.format == LineFormat.kReal) {
    Tensor<Float32>(target().words, target().base).store(index, value.x);
  } else {
    target().store(index, value);
  }
}

// Transforms the points `stride` apart from `first`. Result q is turned by q * `turn` steps.
[ForceInline] void butterfly<let radix : int>(uint first, uint stride, uint turn) {
  float2 x[radix], y[radix];
  [ForceUnroll] for (int i = 0; i < radix; i++) x[i] = tile[spaced(first + i * stride)];
  y[0] = x[0];
  [ForceUnroll] for (int i = 1; i < radix; i++) y[0] += x[i];
  if (radix == 2) {
    y[1] = x[0] - x[1];
  } else if (radix == 4) {
    float2 even = x[0] - x[radix / 2], odd = times_i(x[1] - x[radix - 1]);
    y[1] = even - odd;
    y[radix / 2] = (x[0] + x[radix / 2]) - (x[1] + x[radix - 1]);
    y[radix - 1] = even + odd;
  } else {
    [ForceUnroll] for (int q = 1; 2 * q < radix; q++) {
      float2 even = x[0], odd = 0;
      [ForceUnroll] for (int i = 1; 2 * i < radix; i++) {
        float2 w = root_of_unity(i * q % radix, radix, 1.0 / radix);
        even += w.x * (x[i] + x[radix - i]);
        odd += w.y * times_i(x[i] - x[radix - i]);
      }
      y[q] = even + odd;
      y[radix - q] = even - odd;
    }
  }
  [ForceUnroll] for (int q = 0; q < radix; q++) {
    if (q > 0 && stride > 1) y[q] = times(y[q], root_of_unity(q * turn, p.points.value, p.step));
    tile[spaced(first + q * stride)] = y[q];
  }
}

// The stages leave the frequencies in digit-reversed order.
uint place_of_frequency(uint frequency) {
  uint place = 0;
  for (uint stage = 0; stage < p.stage_count; stage++) {
    place += p.stages[stage].radix.take(frequency) * p.stages[stage].stride.value;
  }
  return place;
}

[shader("compute")]
[numthreads(threads, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint first_transform = (launch.first_group + group.x) * p.side_by_side.value;
  uint points = p.points.value, earlier = p.earlier_points.value;
  uint items = p.side_by_side.value * points;
  // An inverse transform is the conjugate of the transform of the conjugate.
  float2 flip = float2(1, p.sign);

  for (uint item = local; item < items; item += threads) {
    Place place = Place(first_transform, item, p.inner.value == 1 && p.per_line.value == 1);
    float2 value = 0;
    if (place.exists) value = flip * fetch(place, place.in_line + place.member * p.per_line.value);
    if (earlier > 1) {
      uint block = place.in_line, turn = p.earlier_points.take(block) * place.member;
      value = times(value, root_of_unity(turn, earlier * points, p.joint_step));
    }
    tile[spaced(place.slot * points + place.member)] = value;
  }
  GroupMemoryBarrierWithGroupSync();

  uint blocks = 1;
  for (uint stage = 0; stage < p.stage_count; stage++) {
    uint radix = p.stages[stage].radix.value, stride = p.stages[stage].stride.value;
    for (uint item = local; item * radix < items; item += threads) {
      uint block = item, offset = p.stages[stage].stride.take(block);
      uint first = block * radix * stride + offset, turn = offset * blocks;
      if (radix == 4) {
        butterfly<4>(first, stride, turn);
      } else if (radix == 2) {
        butterfly<2>(first, stride, turn);
      } else if (radix == 3) {
        butterfly<3>(first, stride, turn);
      } else if (radix == 5) {
        butterfly<5>(first, stride, turn);
      } else {
        butterfly<7>(first, stride, turn);
      }
    }
    blocks *= radix;
    GroupMemoryBarrierWithGroupSync();
  }

  for (uint item = local; item < items; item += threads) {
    Place place = Place(first_transform, item, p.inner.value == 1 && earlier == 1);
    if (!place.exists) continue;
    float2 value = tile[spaced(place.slot * points + place_of_frequency(place.member))];
    uint block = place.in_line, offset = p.earlier_points.take(block);
    put(place, (block * points + place.member) * earlier + offset, p.scale * flip * value);
  }
}
