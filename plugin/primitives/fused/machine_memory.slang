// The interpreter's loads and stores, whose tensor and format are known only when it runs.
#pragma once

#include "primitives/fused/interpreter_parameters.h"

#define EACH_ITEM [ForceUnroll] for (int t = 0; t < items; t++)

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

// Where a thread's items lie in one tensor.
struct Place {
  uint binding, size;
  Format format;
  bool is_broadcast;  // Along a quad.
  uint bytes[items];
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

[ForceInline] void load(Place from, bool quad, out float4 values[items]) {
  Format format = from.format;
  uint slot = from.binding, size = from.size, bytes[items] = from.bytes;
  bool neighbours = quad && !from.is_broadcast;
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

[ForceInline] void store(Place to, bool quad, float4 values[items]) {
  Format format = to.format;
  uint slot = to.binding, size = to.size, bytes[items] = to.bytes;
  uint count = quad ? 4 * size : size;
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
