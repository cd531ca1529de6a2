// What every shader starts with: the layout that plugin/hal/device.h describes. The files in
// modules/ are imported, which compiles them once; the rest are included, once for each variant.

import elements;
import math;

#include "shaders/launch.h"

using namespace tfdml;

#if SIXTEEN_BIT
typealias Float16 = NativeFloat16;
typealias Bfloat16 = Native<PackedBfloat16>;
typealias Bits16 = Native<PackedBits16>;
typealias Native16<E : IElement> = Native<E>;
#else
typealias Float16 = PackedFloat16;
typealias Bfloat16 = PackedBfloat16;
typealias Bits16 = PackedBits16;
typealias Native16<E : IElement> = E;
#endif

[[vk::push_constant]] ConstantBuffer<Launch> launch : register(b0);

// Vulkan gives the parameters binding 0, so tensors count from 1 there.
#define PARAMETERS(Type) [[vk::binding(0)]] ConstantBuffer<Type> p : register(b1)
#define TENSOR_AT(slot, binding_index, Element, name)                                  \
  [[vk::binding(binding_index)]] RWByteAddressBuffer name##_words : register(u##slot); \
  [ForceInline] Tensor<Element> name() {                                               \
    return Tensor<Element>(name##_words, launch.offsets[slot / 4][slot % 4]);          \
  }
#define TENSOR(slot, Element, name) TENSOR_AT(slot, slot + 1, Element, name)
// The word of runtime/checks.h, whose slot follows the last tensor's. fault() reports invalid data.
#define ERROR_FLAG(slot)                                                           \
  [[vk::binding(slot + 1)]] RWByteAddressBuffer error_flags : register(u##slot);   \
  void fault() {                                                                   \
    if (launch.fault_code != 0) error_flags.Store(launch.flag_offset, launch.fault_code); \
  }

// The index of this thread among all that the op has, however the dispatch was split.
uint thread_index(uint3 group, uint thread, uint group_size) {
  return (launch.first_group + group.x) * group_size + thread;
}
