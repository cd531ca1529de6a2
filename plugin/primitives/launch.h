// What a primitive needs to start a shader.
#pragma once

#include <array>
#include <bit>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"
#include "primitives/view.h"
#include "runtime/device.h"
#include "runtime/shaders.h"

namespace tfdml {

// Parameter structs mirror their shader's, where vectors, arrays' elements and structs each start
// at a multiple of 16 bytes.
using Int4 = std::array<int32_t, 4>;

// Declines what a shader's 32-bit arithmetic cannot hold.
inline int32_t narrow(int64_t value) {
  require(value >= INT32_MIN && value <= INT32_MAX);
  return static_cast<int32_t>(value);
}

// Lets a shader divide by multiplying (Granlund and Montgomery, 1994).
struct Divisor {
  uint32_t value = 0, magic = 0, shift = 0, padding = 0;

  Divisor() = default;
  Divisor(int64_t divisor) : value(narrow(divisor)) {
    require(divisor > 0);
    shift = std::bit_width(value - 1);
    magic = static_cast<uint32_t>((((uint64_t{1} << shift) - value) << 32) / value + 1);
  }
};

inline Binding reads(const View& view) { return {view.address, {view.region(), false}}; }
inline Binding writes(const View& view) { return {view.address, {view.region(), true}}; }

// The shader that tools/shaders/families names with these words.
inline const hal::Shader& shader(std::initializer_list<std::string_view> words) {
  std::string name;
  for (std::string_view word : words) name.append(name.empty() ? "" : ".").append(word);
  return find_shader(name);
}

// The name of the shader type that moves elements of this dtype without looking at them.
inline const char* bits_of(DType dtype) {
  int64_t size = size_of(dtype);
  require(size >= 1 && size <= 8);
  return size == 1 ? "bits8" : size == 2 ? "bits16" : size == 4 ? "bits32" : "bits64";
}

// No view may be empty. See Dispatch for the rest.
template <class Parameters>
void launch(Device& device, const hal::Shader& program, std::initializer_list<Binding> bindings,
            const Parameters& parameters, int64_t groups, int64_t work, Fault fault = kNoFault) {
  static_assert(sizeof parameters <= hal::kMaxParameterBytes);
  device.dispatch({program, bindings, std::as_bytes(std::span(&parameters, 1)), groups,
                   static_cast<double>(work), fault});
}

}  // namespace tfdml
