// A groupshared array of an element's values, read with `name(i)` and written with `set_name(i, x)`.
// It holds 32-bit words, as not every driver for Direct3D 12 takes wider ones there.
#pragma once

#define SHARED_VALUES(Element, name, count)                                   \
  static const int name##_width = Element.size == 8 ? 2 : 1;                  \
  groupshared uint name##_bits[name##_width * (count)];                       \
  [ForceInline] Element.Value name(uint i) {                                  \
    return Element.decode(uint2(name##_bits[i], name##_bits[i + (name##_width - 1) * (count)])); \
  }                                                                           \
  [ForceInline] void set_##name(uint i, Element.Value value) {                \
    uint2 bits = Element.encode(value);                                       \
    name##_bits[i] = bits.x;                                                  \
    if (name##_width == 2) name##_bits[i + (name##_width - 1) * (count)] = bits.y; \
  }
