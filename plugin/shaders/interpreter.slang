// Runs a short program of elementwise ops over broadcast views, four neighbours at a time where their
// layout allows. Every thread takes the same branches. plugin/primitives/interpreter.h describes the
// machine; the generator defines its tensors and the choices among them, its registers and its ops.
// Variants: items, which a thread takes side by side, so that they share the cost of decoding.

#include "parameters/interpreter.h"
#include "walk.slang"

PARAMETERS(InterpreterParameters);

#define EACH_ITEM [ForceUnroll] for (int t = 0; t < items; t++)
#define EACH_LANE(f) \
  EACH_ITEM a[t] = float4(f(x[t].x, y[t].x), f(x[t].y, y[t].y), f(x[t].z, y[t].z), f(x[t].w, y[t].w));

[ForceInline] void fetch(RWByteAddressBuffer words, uint bytes[items], uint count,
                         inout uint4 bits[items]) {
  if (count == 16) {
    EACH_ITEM bits[t] = load_words(words, bytes[t]);
  } else {
    EACH_ITEM bits[t].x = words.Load(bytes[t] & ~3u);
    if (count == 8) EACH_ITEM bits[t].y = words.Load(bytes[t] + 4);
  }
}

[ForceInline] void put(RWByteAddressBuffer words, uint bytes[items], uint count, uint4 bits[items]) {
  if (count == 16) {
    EACH_ITEM store_words(words, bytes[t], bits[t]);
  } else if (count >= 4) {
    EACH_ITEM words.Store(bytes[t], bits[t].x);
    if (count == 8) EACH_ITEM words.Store(bytes[t] + 4, bits[t].y);
#if SIXTEEN_BIT
  } else if (count == 2) {
    EACH_ITEM words.Store<uint16_t>(bytes[t], uint16_t(bits[t].x));
#endif
  } else {
    // Other threads write the rest of this word.
    EACH_ITEM {
      uint shift = (bytes[t] & 3) * 8, mask = (count == 2 ? 0xffff : 0xff) << shift;
      words.InterlockedAnd(bytes[t] & ~3u, ~mask);
      words.InterlockedOr(bytes[t] & ~3u, bits[t].x << shift & mask);
    }
  }
}

struct Position {
  bool quad;
  bool is_inside[items];  // An item past the end repeats the first.
  int4 low, high;         // The first item's index along each axis.

  [ForceInline] uint[items] bytes(uint slot) {
    int index = inner_product(low, p.operands[slot].strides[0]);
    if (p.spread.rank > 4) index += inner_product(high, p.operands[slot].strides[1]);
    uint size = p.operands[slot].size, step = uint(p.operands[slot].step) * size;
    uint first = launch.offsets[slot / 4][slot % 4] + uint(index) * size, result[items];
    EACH_ITEM result[t] = t > 0 && is_inside[t] ? first + t * step : first;
    return result;
  }
};

#define EACH_VALUE EACH_ITEM [ForceUnroll] for (int i = 0; i < 4; i++)

// These two take a format of 16 bits. A driver may drop its own conversion to float16 where one
// back follows, so a value that stays in the shader is rounded by hand.
[ForceInline] void round_to(Format format, bool by_hand, float4 values[items],
                            out uint4 bits[items]) {
  bits = {};
  if (format == Format::kFloat16) {
    EACH_VALUE bits[t][i] = by_hand ? to_half_bits(values[t][i]) : Float16.encode(values[t][i]).x;
  } else {
    EACH_VALUE bits[t][i] = Bfloat16.encode(values[t][i]).x;
  }
}
[ForceInline] void widen(Format format, uint4 bits[items], inout float4 values[items]) {
  if (format == Format::kFloat16) {
    EACH_VALUE values[t][i] = Float16.decode(bits[t][i]);
  } else {
    EACH_VALUE values[t][i] = Bfloat16.decode(bits[t][i]);
  }
}

[ForceInline] void load(Position at, uint slot, out float4 values[items]) {
  Format format = p.operands[slot].format;
  uint size = p.operands[slot].size, bytes[items] = at.bytes(slot);
  bool neighbours = at.quad && p.operands[slot].strides[0].x != 0;
  uint count = neighbours ? 4 * size : size;
  uint4 bits[items] = {};
  FETCH
  EACH_ITEM values[t] = asfloat(bits[t]);
  if (size != 4) {
    EACH_ITEM bits[t].x >>= (bytes[t] & 3) * 8;
    if (size == 2) {
      EACH_ITEM bits[t] = (bits[t].xxyy >> uint4(0, 16, 0, 16)) & 0xffff;
      widen(format, bits, values);
    } else {
      EACH_ITEM values[t] = select(((bits[t].xxxx >> uint4(0, 8, 16, 24)) & 0xff) != 0, 1.0, 0.0);
    }
  }
  EACH_ITEM values[t] = neighbours ? values[t] : values[t].xxxx;
}

[ForceInline] void store(Position at, uint slot, float4 values[items]) {
  Format format = p.operands[slot].format;
  uint size = p.operands[slot].size, bytes[items] = at.bytes(slot);
  uint count = at.quad ? 4 * size : size;
  uint4 bits[items];
  EACH_ITEM bits[t] = asuint(values[t]);
  if (size == 2) {
    round_to(format, false, values, bits);
    EACH_ITEM bits[t].xy = bits[t].xz | bits[t].yw << 16;
  } else if (size == 1) {
    EACH_ITEM {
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
  if (thread >= p.spread.threads || is_held_back()) return;
  Items own = Items(p.spread, thread);
  Position at = {own.quad, {}, 0, 0};
  EACH_ITEM at.is_inside[t] = own.position + t * p.spread.period < own.end;
  uint rest = own.position;
  at.low.x = int(rest);
  if (p.spread.rank > 1) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.low[i] = int(p.sizes[i].take(rest));
  }
  if (p.spread.rank > 4) {
    [ForceUnroll] for (int i = 0; i < 4; i++) at.high[i] = int(p.sizes[4 + i].take(rest));
  }

  float4 a[items] = {}, held[items] = {}, r[kRegisters][items] = {};
  [loop] for (uint step = 0; step < p.length; step++) {
    EncodedInstruction instruction = p.program[step];
    uint operation = instruction.operation, source = instruction.source, flags = instruction.flags;
    uint keep = flags >> kKeepShift & 0xff, output = flags >> kStoreShift & 0xff;
    bool swap = (flags >> kSwapShift & 0xff) != 0;
    Format rounding = Format(flags >> kRoundingShift & 0xff);
    float4 b[items], x[items], y[items];
    EACH_ITEM b[t] = source == kConstantSource ? float4(instruction.constant) : a[t];
    if (source < kRegisters) {
      READ_REGISTER
    } else if (source < kConstantSource) {
      load(at, source - kFirstInputSource, b);
    }
    EACH_ITEM {
      x[t] = swap ? b[t] : a[t];
      y[t] = swap ? a[t] : b[t];
    }
    OPERATE
    if (rounding != Format::kFloat32) {
      uint4 bits[items];
      round_to(rounding, true, a, bits);
      widen(rounding, bits, a);
    }
    if (keep < kRegisters) {
      WRITE_REGISTER
    }
    if (output < kOutputSlots) store(at, kInputSlots + output, a);
  }
}
