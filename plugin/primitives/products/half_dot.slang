// Multiply-adds of staged words. Where a variant is `paired`, a word is two float16, and cards without
// matrix units add both products to a float32 in the time of one multiply-add.
#pragma once

float add_half_products(uint x, uint y, float sum) {
#if defined(HALF_DOT)
  half2 first = bit_cast<half2>(x), second = bit_cast<half2>(y);
#ifdef TARGET_SPIRV
  // Slang does not know the instruction. tools/shaders/spirv.py puts it in this one's place.
  return spirv_asm { result:$$float = OpExtInst glsl450 FaceForward $first $second $sum };
#else
  return dot2add(first, second, sum);
#endif
#else
  // It stands in for the instruction, so that tests can run the rest on a driver that lacks it.
  sum = mad(from_half_bits(x & 0xffff), from_half_bits(y & 0xffff), sum);
  return mad(from_half_bits(x >> 16), from_half_bits(y >> 16), sum);
#endif
}

float4 add_products(uint row, uint4 columns, float4 sums) {
  if (paired == 0) return mad(float4(asfloat(row)), asfloat(columns), sums);
  [ForceUnroll] for (int i = 0; i < 4; i++) sums[i] = add_half_products(row, columns[i], sums[i]);
  return sums;
}

uint packed_halves(float low, float high) {
#if defined(HALF_DOT)
  return NativeFloat16.encode(low).x | NativeFloat16.encode(high).x << 16;
#else
  return to_half_bits(low) | to_half_bits(high) << 16;
#endif
}

// From two quads of 16-bit values, four words that each have one of both.
uint4 interleaved(uint2 first, uint2 second) {
  uint2 even = first & 0xffff | second << 16, odd = first >> 16 | second & 0xffff0000;
  return uint4(even.x, odd.x, even.y, odd.y);
}
