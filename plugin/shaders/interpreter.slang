// Runs a short program of elementwise ops over broadcast views, four neighbours at a time where their
// layout allows. Every thread takes the same branches. plugin/primitives/interpreter.h describes the
// machine; the generator defines its tensors and the choices among them, its registers and its ops.
// Variants: turns, which a thread takes side by side, so that they share the cost of decoding.

import strided;

struct Operand {
  int4 strides[2];  // Innermost first.
  uint size;        // Of an element: 4 is float32, 2 float16 and 1 bool.
  int step;
};

struct Parameters {
  Spread spread;
  uint rank, length;
  Divisor sizes[8];
  Operand operands[16];
  uint4 program[128];  // Operation, source, constant, and four bytes: keep, store, swap, halve.
};
PARAMETERS(Parameters);

#define EACH_TURN [ForceUnroll] for (int t = 0; t < turns; t++)
#define EACH_LANE(f) \
  EACH_TURN a[t] = float4(f(x[t].x, y[t].x), f(x[t].y, y[t].y), f(x[t].z, y[t].z), f(x[t].w, y[t].w));

[ForceInline] void fetch(RWByteAddressBuffer words, uint bytes[turns], uint count,
                         inout uint4 bits[turns]) {
  if (count == 16) {
    EACH_TURN bits[t] = load_words(words, bytes[t]);
  } else {
    EACH_TURN bits[t].x = words.Load(bytes[t] & ~3u);
    if (count == 8) EACH_TURN bits[t].y = words.Load(bytes[t] + 4);
  }
}

[ForceInline] void put(RWByteAddressBuffer words, uint bytes[turns], uint count, uint4 bits[turns]) {
  if (count == 16) {
    EACH_TURN store_words(words, bytes[t], bits[t]);
  } else if (count >= 4) {
    EACH_TURN words.Store(bytes[t], bits[t].x);
    if (count == 8) EACH_TURN words.Store(bytes[t] + 4, bits[t].y);
  } else {
    // Other threads write the rest of this word.
    EACH_TURN {
      uint shift = (bytes[t] & 3) * 8, mask = (count == 2 ? 0xffff : 0xff) << shift;
      words.InterlockedAnd(bytes[t] & ~3u, ~mask);
      words.InterlockedOr(bytes[t] & ~3u, bits[t].x << shift & mask);
    }
  }
}

struct Position {
  bool quad;
  bool is_inside[turns];  // A turn past the end repeats the first.
  int4 low, high;         // The first turn's index along each axis.

  [ForceInline] uint[turns] bytes(uint slot) {
    int index = inner_product(low, p.operands[slot].strides[0]);
    if (p.rank > 4) index += inner_product(high, p.operands[slot].strides[1]);
    uint size = p.operands[slot].size, step = uint(p.operands[slot].step) * size;
    uint first = launch.offsets[slot / 4][slot % 4] + uint(index) * size, result[turns];
    EACH_TURN result[t] = t > 0 && is_inside[t] ? first + t * step : first;
    return result;
  }
};

uint4 half_bits(float4 v) {
  return uint4(to_half_bits(v.x), to_half_bits(v.y), to_half_bits(v.z), to_half_bits(v.w));
}
float4 from_halves(uint4 h) {
  return float4(from_half_bits(h.x), from_half_bits(h.y), from_half_bits(h.z), from_half_bits(h.w));
}

[ForceInline] void load(Position at, uint slot, out float4 values[turns]) {
  uint size = p.operands[slot].size, bytes[turns] = at.bytes(slot);
  bool neighbours = at.quad && p.operands[slot].strides[0].x != 0;
  uint count = neighbours ? 4 * size : size;
  uint4 bits[turns] = {};
  FETCH
  EACH_TURN values[t] = asfloat(bits[t]);
  if (size != 4) {
    EACH_TURN bits[t].x >>= (bytes[t] & 3) * 8;
    if (size == 2) {
      EACH_TURN values[t] = from_halves((bits[t].xxyy >> uint4(0, 16, 0, 16)) & 0xffff);
    } else {
      EACH_TURN values[t] = select(((bits[t].xxxx >> uint4(0, 8, 16, 24)) & 0xff) != 0, 1.0, 0.0);
    }
  }
  EACH_TURN values[t] = neighbours ? values[t] : values[t].xxxx;
}

[ForceInline] void store(Position at, uint slot, float4 values[turns]) {
  uint size = p.operands[slot].size, bytes[turns] = at.bytes(slot);
  uint count = at.quad ? 4 * size : size;
  uint4 bits[turns];
  EACH_TURN bits[t] = asuint(values[t]);
  if (size == 2) {
    EACH_TURN {
      bits[t] = half_bits(values[t]);
      bits[t].xy = bits[t].xz | bits[t].yw << 16;
    }
  } else if (size == 1) {
    EACH_TURN {
      bits[t] = select(values[t] != 0, 1u, 0u);
      bits[t].x |= bits[t].y << 8 | bits[t].z << 16 | bits[t].w << 24;
    }
  }
  PUT
}

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256);
  if (thread >= p.spread.threads) return;
  Share share = Share(p.spread, thread);
  Position at = {share.quad, {}, 0, 0};
  EACH_TURN at.is_inside[t] = share.position + t * p.spread.period < share.end;
  uint rest = share.position;
  at.low.x = int(rest);
  if (p.rank > 1) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.low[i] = int(p.sizes[i].take(rest));
  }
  if (p.rank > 4) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.high[i] = int(p.sizes[4 + i].take(rest));
  }

  float4 a[turns] = {}, held[turns] = {}, r[6][turns] = {};
  [loop] for (uint step = 0; step < p.length; step++) {
    uint4 instruction = p.program[step];
    uint operation = instruction.x, source = instruction.y;
    uint4 flags = (instruction.wwww >> uint4(0, 8, 16, 24)) & 0xff;
    float4 b[turns], x[turns], y[turns];
    EACH_TURN b[t] = source == 16 ? asfloat(instruction.zzzz) : a[t];
    if (source < 6) {
      READ_REGISTER
    } else if (source < 16) {
      load(at, source - 6, b);
    }
    EACH_TURN {
      x[t] = flags.z != 0 ? b[t] : a[t];
      y[t] = flags.z != 0 ? a[t] : b[t];
    }
    OPERATE
    if (flags.w != 0) EACH_TURN a[t] = from_halves(half_bits(a[t]));
    uint keep = flags.x;
    if (keep < 6) {
      WRITE_REGISTER
    }
    if (flags.y < 6) store(at, 10 + flags.y, a);
  }
}
