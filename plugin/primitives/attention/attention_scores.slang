// What lies between attention's products: the scale, the bias, the masks and dropout.
#pragma once

import philox;

static const float lowest = -3.40282347e38;

// A query and a key, from an own row and an other one.
uint2 query_and_key(uint own, uint other) { return BY_KEYS != 0 ? uint2(other, own) : uint2(own, other); }

// A block's bits go by query, and then by key.
bool4 bits_of_row(uint bits, int i) {
  return (uint4(bits) & (BY_KEYS != 0 ? uint4(1, 16, 256, 4096) << i : uint4(1, 2, 4, 8) << 4 * i)) != 0;
}

bool4 bits_of_column(uint bits, int j) {
  return (uint4(bits) & (BY_KEYS != 0 ? uint4(1, 2, 4, 8) << 4 * j : uint4(1, 16, 256, 4096) << j)) != 0;
}

float4 weight_of(float4 difference) { return exp2(difference * 1.44269504); }

float score_scale() {
  if (p.factor.is_given == 0) return p.scale;
  float x = load_float(factor(), p.factor.element, 0);
  return p.divides != 0 ? p.scale / x : p.scale * x;
}

int mask_tile(Place place, uint2 at) {
  uint2 tile = min(at, uint2(p.queries, p.keys) - 1) / kMaskTile;
  return place.offset(p.mask, tile.x) + int(tile.y * kMaskTileWords);
}

// Whether the softmax sees none of the group's square, and no NaN or infinity would come through its
// weights of zero. The same in every thread.
bool is_hidden(Place place, uint other_start) {
  if (p.finite.is_given == 0) return false;
  uint seen = 0, last = (BY_KEYS != 0 ? p.queries : p.keys) - 1;
  [ForceUnroll] for (uint i = 0; i < side; i += kMaskTile) {
    if (finite().load(place.offset(p.finite, min(other_start + i, last) / kMaskTile)) == 0) seen = 1;
    [ForceUnroll] for (uint j = 0; j < side; j += kMaskTile) {
      int tile = mask_tile(place, query_and_key(place.own_start + i, other_start + j));
      seen |= mask().load(tile + kMaskTileWords - 1);
    }
  }
  return (seen & 0xffff) == 0;
}

// Whether a hidden score's weight is exactly zero, in a row whose largest score is `peak`.
bool4 outweighs_fill(float4 peak) { return peak - max(p.fill, lowest) > 110; }

static const uint tellers = threads < 16 ? threads : 16;
groupshared uint votes[threads];

bool all_agree(Place place, bool opinion) {
  GroupMemoryBarrierWithGroupSync();
  votes[place.local] = opinion ? 1 : 0;
  GroupMemoryBarrierWithGroupSync();
  if (place.local < tellers) {
    uint own_count = 0;
    [loop] for (uint n = place.local; n < threads; n += tellers) own_count += votes[n];
    votes[place.local] = own_count;
  }
  GroupMemoryBarrierWithGroupSync();
  uint count = 0;
  [loop] for (uint n = 0; n < tellers; n++) count += votes[n];
  return count == threads;
}

// The bits of a block that dropout keeps. They come from the samples that RandomUniform would draw.
uint survivors(Place place, uint2 first) {
  Philox start = {noise_key().load(0), uint4(noise_counter().load(0), noise_counter().load(1))};
  uint bits = 0;
  [loop] for (uint row = 0; row < 4; row++) {
    uint64_t sample = uint64_t(uint(place.offset(p.noise, first.x + row))) * p.keys + first.y;
    Philox generator = start;
    generator.skip(sample >> 2);
    uint kept = 0;
    [loop] for (uint shift = 0; shift < (p.keys % 4 == 0 ? 4 : 8); shift += 4) {
      uint4 each = select((generator.next() & p.noise_bits) >= p.noise_threshold, uint4(1, 2, 4, 8), 0);
      kept |= (each.x | each.y | each.z | each.w) << shift;
    }
    bits |= (kept >> (uint(sample) & 3) & 15) << 4 * row;
  }
  return bits;
}

// What the masks and dropout say of a thread's scores.
struct Sight {
  uint words[blocks];  // As a packed mask's.
  int remaining;       // How many other rows there are, from the thread's first.

  bool4 exists(int b) { return int4(0, 1, 2, 3) + 4 * b < remaining; }
  bool4 is_seen(int b, int i) { return bits_of_row(words[b], i); }
  bool4 is_kept(int b, int i) { return bits_of_row(words[b] >> 16, i); }
};

// This loop and the next take the blocks in turn by rotating them, since an array that is indexed by
// a variable lives in memory. It comes before the products, when more registers are free.
[ForceInline] Sight look(Place place, uint other_start) {
  uint own = place.own_start + place.own(), first = other_start + place.other();
  Sight sight;
  sight.remaining = int(p.end) - int(first);
  EACH_BLOCK sight.words[b] = ~0u;
  if (p.mask.is_given != 0 || p.noise.is_given != 0) {
    [loop] for (uint other = first; other < first + 4 * blocks; other += 4) {
      uint2 at = query_and_key(own, other), block = at % kMaskTile / 4;
      uint word = ~0u;
      if (p.mask.is_given != 0) word = mask().load(mask_tile(place, at) + int(8 * block.x + block.y));
      if (p.noise.is_given != 0) word &= survivors(place, at) << 16 | 0xffff;
      EACH_BLOCK sight.words[b] = b + 1 < blocks ? sight.words[(b + 1) % blocks] : word;
    }
  }
  return sight;
}

// Turns products into what the softmax takes.
[ForceInline] void finish_scores(inout Scores scores, Sight sight, Place place, uint other_start,
                                 float scale) {
  uint own = place.own_start + place.own(), first = other_start + place.other();
  EACH_BLOCK EACH_OWN scores[4 * b + i] *= scale;
  if (p.bias.is_given != 0 || p.shift != 0) {
    [loop] for (uint other = first; other < first + 4 * blocks; other += 4) {
      float4 block[4];
      EACH_OWN block[i] = scores[i];
      [loop] for (uint j = 0; j < 4; j++) {
        EACH_OWN {
          uint2 at = min(query_and_key(own + i, other + j), uint2(p.queries, p.keys) - 1);
          int index = place.offset(p.bias, at.x) + int(at.y) * p.bias.column;
          float term = p.bias.is_given != 0 ? load_float(bias(), p.bias.element, index) : 0;
          // A large bias swamps the score, as much as it does in the graph's own type.
          float sum = block[i].x + (term * p.bias_sign + p.shift);
          block[i] = float4(block[i].yzw, widened(narrowed(sum, p.rounding), p.rounding));
        }
      }
      EACH_BLOCK EACH_OWN scores[4 * b + i] = b + 1 < blocks ? scores[(b + 1) % blocks * 4 + i] : block[i];
    }
  }
  EACH_BLOCK EACH_OWN scores[4 * b + i] = select(sight.is_seen(b, i), scores[4 * b + i], p.fill);
}
