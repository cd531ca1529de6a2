// Runs a short program of elementwise ops over broadcast views, four neighbours a thread where their
// layout allows. Every thread takes the same branches. plugin/primitives/interpreter.h describes the
// machine; the generator defines its tensors and the choices among them, its registers and its ops.

struct Operand {
  int4 strides[2];  // Innermost first.
  uint size;        // Of an element: 4 is float32, 2 float16 and 1 bool.
};

struct Parameters {
  uint quads, threads, rank, length;
  Divisor sizes[8];
  Operand operands[16];
  uint4 program[128];  // Operation, source, constant, and four bytes: keep, store, swap, halve.
};
PARAMETERS(Parameters);

#define EACH_LANE(f) a = float4(f(x.x, y.x), f(x.y, y.y), f(x.z, y.z), f(x.w, y.w));

[ForceInline] void fetch(RWByteAddressBuffer words, uint byte, uint count, inout uint4 bits) {
  if (count == 16) {
    bits = load_words(words, byte);
  } else {
    bits.x = words.Load(byte & ~3u);
    if (count == 8) bits.y = words.Load(byte + 4);
  }
}

[ForceInline] void put(RWByteAddressBuffer words, uint byte, uint count, uint4 bits, uint mask) {
  if (count == 16) {
    store_words(words, byte, bits);
  } else if (count >= 4) {
    words.Store(byte, bits.x);
    if (count == 8) words.Store(byte + 4, bits.y);
  } else {
    // Other threads write the rest of this word.
    words.InterlockedAnd(byte & ~3u, ~mask);
    words.InterlockedOr(byte & ~3u, bits.x & mask);
  }
}

struct Position {
  bool quad;
  int4 low, high;  // The index along each axis.

  uint byte(uint slot) {
    int index = inner_product(low, p.operands[slot].strides[0]);
    if (p.rank > 4) index += inner_product(high, p.operands[slot].strides[1]);
    return launch.offsets[slot / 4][slot % 4] + uint(index) * p.operands[slot].size;
  }
};

uint4 half_bits(float4 v) {
  return uint4(to_half_bits(v.x), to_half_bits(v.y), to_half_bits(v.z), to_half_bits(v.w));
}
float4 from_halves(uint4 h) {
  return float4(from_half_bits(h.x), from_half_bits(h.y), from_half_bits(h.z), from_half_bits(h.w));
}

float4 load(Position at, uint slot) {
  uint size = p.operands[slot].size, byte = at.byte(slot);
  bool neighbours = at.quad && p.operands[slot].strides[0].x != 0;
  uint count = neighbours ? 4 * size : size;
  uint4 bits = 0;
  FETCH
  float4 values = asfloat(bits);
  if (size != 4) {
    bits.x >>= (byte & 3) * 8;
    if (size == 2) {
      values = from_halves((bits.xxyy >> uint4(0, 16, 0, 16)) & 0xffff);
    } else {
      values = select(((bits.xxxx >> uint4(0, 8, 16, 24)) & 0xff) != 0, 1.0, 0.0);
    }
  }
  return neighbours ? values : values.xxxx;
}

void store(Position at, uint slot, float4 values) {
  uint size = p.operands[slot].size, byte = at.byte(slot), count = at.quad ? 4 * size : size;
  uint4 bits = asuint(values);
  uint mask = 0;
  if (size != 4) {
    if (size == 2) {
      bits = half_bits(values);
      bits.xy = bits.xz | bits.yw << 16;
    } else {
      bits = select(values != 0, 1u, 0u);
      bits.x |= bits.y << 8 | bits.z << 16 | bits.w << 24;
    }
    bits.x <<= (byte & 3) * 8;
    mask = (size == 2 ? 0xffff : 0xff) << (byte & 3) * 8;
  }
  PUT
}

[shader("compute")]
[numthreads(256, 1, 1)]
void main(uint3 group: SV_GroupID, uint local: SV_GroupIndex) {
  uint thread = thread_index(group, local, 256);
  if (thread >= p.threads) return;
  Position at = {thread < p.quads, 0, 0};
  uint rest = at.quad ? 4 * thread : 3 * p.quads + thread;
  at.low.x = int(rest);
  if (p.rank > 1) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.low[i] = int(p.sizes[i].take(rest));
  }
  if (p.rank > 4) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.high[i] = int(p.sizes[4 + i].take(rest));
  }

  float4 a = 0, held = 0, r[6] = {};
  [loop] for (uint step = 0; step < p.length; step++) {
    uint4 instruction = p.program[step];
    uint operation = instruction.x, source = instruction.y;
    uint4 flags = (instruction.wwww >> uint4(0, 8, 16, 24)) & 0xff;
    float4 b = source == 16 ? asfloat(instruction.zzzz) : a;
    if (source < 6) {
      READ_REGISTER
    } else if (source < 16) {
      b = load(at, source - 6);
    }
    float4 x = flags.z != 0 ? b : a, y = flags.z != 0 ? a : b;
    OPERATE
    if (flags.w != 0) a = from_halves(half_bits(a));
    uint keep = flags.x;
    if (keep < 6) {
      WRITE_REGISTER
    }
    if (flags.y < 6) store(at, 10 + flags.y, a);
  }
}
