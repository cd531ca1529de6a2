// Typed access to raw buffers. Direct3D 12 has no 8-bit storage and 16-bit types are optional, so
// narrow elements are packed into 32-bit words by hand, unless they are native.

#include "shaders/types.h"

interface IElement {
  associatedtype Value;
  static const uint size;
  static const bool is_native;  // Whether the device reads and writes its 16 bits alone.
  static Value decode(uint2 bits);
  static uint2 encode(Value value);
}

// The built-in conversion truncates on some GPUs; the CPU rounds to even.
uint to_half_bits(float value) {
  uint sign = (asuint(value) >> 16) & 0x8000, bits = asuint(value) & 0x7fffffff;
  uint normal = (bits - 0x38000000 + 0xfff + ((bits >> 13) & 1)) >> 13;
  uint subnormal = asuint(asfloat(bits) + 0.5) - 0x3f000000;
  uint finite = bits < 0x38800000 ? subnormal : min(normal, 0x7c00);
  return sign | (bits > 0x7f800000 ? 0x7e00 : finite);
}

// The float16 nearest to it, as a float. The last bit of the anchor is float16's last bit there.
float nearest_half(float value) {
  float size = abs(value);
  float anchor = asfloat(clamp(asuint(size) & 0x7f800000, 0x38800000, 0x47800000) + (13 << 23));
  float rounded = (size + anchor) - anchor;
  return asfloat((rounded > 65504 ? 0x7f800000 : asuint(rounded)) | asuint(value) & 0x80000000);
}

// Without 16-bit types, SPIR-V has no way to ask that its own conversion keep subnormals.
[ForceInline] float from_half_bits(uint bits) {
  __target_switch {
  case spirv:
    uint size = bits & 0x7fff;
    uint normal = (size << 13) + (size >= 0x7c00 ? 0x70000000 : 0x38000000);
    uint subnormal = asuint(float(size) * asfloat(0x33800000));
    return asfloat((size < 0x400 ? subnormal : normal) | (bits & 0x8000) << 16);
  default:
    return f16tof32(bits);
  }
}

uint to_bfloat_bits(float value) {
  uint bits = asuint(value);
  bool nan = (bits & 0x7fffffff) > 0x7f800000;
  return nan ? (bits >> 16) | 0x40 : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

#define ELEMENT(Name, ValueType, bytes, decoded, encoded) \
  struct Name : IElement {                                \
    typealias Value = ValueType;                          \
    static const uint size = bytes;                       \
    static const bool is_native = false;                  \
    static Value decode(uint2 bits) { return decoded; }   \
    static uint2 encode(Value value) { return encoded; }  \
  };
ELEMENT(Float32, float, 4, asfloat(bits.x), uint2(asuint(value), 0))
ELEMENT(PackedFloat16, float, 2, from_half_bits(bits.x), uint2(to_half_bits(value), 0))
ELEMENT(PackedBfloat16, float, 2, asfloat(bits.x << 16), uint2(to_bfloat_bits(value), 0))
ELEMENT(Int32, int, 4, int(bits.x), uint2(uint(value), 0))
ELEMENT(Uint32, uint, 4, bits.x, uint2(value, 0))
ELEMENT(Int8, int, 1, int(bits.x << 24) >> 24, uint2(uint(value) & 0xff, 0))
ELEMENT(Uint8, int, 1, int(bits.x), uint2(uint(value) & 0xff, 0))
ELEMENT(Int16, int, 2, int(bits.x << 16) >> 16, uint2(uint(value) & 0xffff, 0))
ELEMENT(Uint16, int, 2, int(bits.x), uint2(uint(value) & 0xffff, 0))
ELEMENT(Uint64, uint2, 8, bits, value)
ELEMENT(Complex64, float2, 8, asfloat(bits), asuint(value))
ELEMENT(Int64, int64_t, 8, int64_t(uint64_t(bits.y) << 32 | bits.x),
        uint2(uint(value), uint(value >> 32)))
ELEMENT(Bool, bool, 1, bits.x != 0, uint2(value ? 1 : 0, 0))
ELEMENT(Bits8, uint2, 1, bits, uint2(value.x & 0xff, 0))
ELEMENT(PackedBits16, uint2, 2, bits, uint2(value.x & 0xffff, 0))
ELEMENT(Bits32, uint2, 4, bits, value)
ELEMENT(Bits64, uint2, 8, bits, value)

struct Native<E : IElement> : IElement {
  typealias Value = E.Value;
  static const uint size = 2;
  static const bool is_native = true;
  static Value decode(uint2 bits) { return E.decode(bits); }
  static uint2 encode(Value value) { return E.encode(value); }
};

struct NativeFloat16 : IElement {
  typealias Value = float;
  static const uint size = 2;
  static const bool is_native = true;
  static float decode(uint2 bits) { return float(bit_cast<half>(uint16_t(bits.x))); }
  // The SPIR-V asks for rounding to even. Direct3D cannot, and truncation would hide an overflow.
  static uint2 encode(float value) {
    __target_switch {
    case spirv:
      return uint2(bit_cast<uint16_t>(half(value)), 0);
    default:
      return uint2(to_half_bits(value), 0);
    }
  }
};

// Sixteen aligned bytes. To a GPU that is one access however it is spelled, but lavapipe pays for
// each component, so SPIR-V gets two long ones.
[ForceInline] uint4 load_words(RWByteAddressBuffer words, uint byte) {
  __target_switch {
  case spirv:
    uint64_t2 pair = words.LoadAligned<uint64_t2>(byte);
    return spirv_asm { result:$$uint4 = OpBitcast $pair };
  default:
    return words.LoadAligned<uint4>(byte);
  }
}

[ForceInline] void store_words(RWByteAddressBuffer words, uint byte, uint4 bits) {
  __target_switch {
  case spirv:
    words.StoreAligned<uint64_t2>(byte, spirv_asm { result:$$uint64_t2 = OpBitcast $bits });
  default:
    words.StoreAligned<uint4>(byte, bits);
  }
}

// Indices count elements from the view's first, and are negative where a stride is.
struct Tensor<E : IElement> {
  RWByteAddressBuffer words;
  uint base;

  static const uint mask = E.size == 1 ? 0xff : 0xffff;
  uint at(int index) { return base + uint(index) * E.size; }

  [ForceInline] uint2 load_bits(int index) {
    uint byte = at(index);
    if (E.size == 8) return words.Load2(byte);
    if (E.size == 4) return uint2(words.Load(byte), 0);
    if (E.is_native) return uint2(words.Load<uint16_t>(byte), 0);
    return uint2((words.Load(byte & ~3u) >> (byte & 3) * 8) & mask, 0);
  }
  [ForceInline] E.Value load(int index) { return E.decode(load_bits(index)); }

  [ForceInline] void store(int index, E.Value value) {
    uint byte = at(index);
    uint2 bits = E.encode(value);
    if (E.size == 8) {
      words.Store2(byte, bits);
    } else if (E.size == 4) {
      words.Store(byte, bits.x);
    } else if (E.is_native) {
      words.Store<uint16_t>(byte, uint16_t(bits.x));
    } else {
      // Other threads write the rest of this word.
      uint shift = (byte & 3) * 8;
      words.InterlockedAnd(byte & ~3u, ~(mask << shift));
      words.InterlockedOr(byte & ~3u, bits.x << shift);
    }
  }

  // Four neighbours, the first at a multiple of four elements in the buffer.
  [ForceInline] E.Value[4] load4(int index) {
    uint byte = at(index);
    uint4 low, high = 0;
    if (E.size == 8) {
      uint4 first = load_words(words, byte), second = load_words(words, byte + 16);
      low = uint4(first.xz, second.xz);
      high = uint4(first.yw, second.yw);
    } else if (E.size == 4) {
      low = load_words(words, byte);
    } else if (E.size == 2) {
      low = (words.LoadAligned<uint2>(byte).xxyy >> uint4(0, 16, 0, 16)) & 0xffff;
    } else {
      low = (uint4(words.Load(byte)) >> uint4(0, 8, 16, 24)) & 0xff;
    }
    return {E.decode(uint2(low.x, high.x)), E.decode(uint2(low.y, high.y)),
            E.decode(uint2(low.z, high.z)), E.decode(uint2(low.w, high.w))};
  }

  [ForceInline] void store4(int index, E.Value values[4]) {
    uint byte = at(index);
    uint2 a = E.encode(values[0]), b = E.encode(values[1]);
    uint2 c = E.encode(values[2]), d = E.encode(values[3]);
    if (E.size == 8) {
      store_words(words, byte, uint4(a, b));
      store_words(words, byte + 16, uint4(c, d));
    } else if (E.size == 4) {
      store_words(words, byte, uint4(a.x, b.x, c.x, d.x));
    } else if (E.size == 2) {
      words.StoreAligned<uint2>(byte, uint2(a.x | b.x << 16, c.x | d.x << 16));
    } else {
      words.Store(byte, a.x | b.x << 8 | c.x << 16 | d.x << 24);
    }
  }
};

[ForceInline] E.Value[4] load_lanes<E : IElement>(Tensor<E> tensor, int index, bool neighbours) {
  if (neighbours) return tensor.load4(index);
  E.Value value = tensor.load(index);
  return {value, value, value, value};
}

[ForceInline] void store_lanes<E : IElement>(Tensor<E> tensor, int index, bool quad,
                                             E.Value values[4]) {
  if (quad) {
    tensor.store4(index, values);
  } else {
    tensor.store(index, values[0]);
  }
}

float4 to_vector(float values[4]) { return float4(values[0], values[1], values[2], values[3]); }
float[4] to_array(float4 values) { return {values.x, values.y, values.z, values.w}; }
