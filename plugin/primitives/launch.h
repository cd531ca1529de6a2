// What a primitive needs to start a shader.
#pragma once

#include <initializer_list>
#include <string_view>

#include "base/error.h"
#include "primitives/view.h"
#include "runtime/device.h"
#include "runtime/shaders.h"
#include "shaders/types.h"

namespace tfdml {

inline Binding reads(const View& view) { return {view.address, {view.region(), false}}; }
inline Binding writes(const View& view) { return {view.address, {view.region(), true}}; }

// The shader that tools/shaders/families names with these words. Declines one that was not built
// for these dtypes.
const hal::Shader& shader(std::initializer_list<std::string_view> words);
// Its form for a device with these features. Null where there is none, or `shader` would decline.
const hal::Shader* shader_for(const hal::Features& features,
                              std::initializer_list<std::string_view> words);

// The name of the shader type that moves elements of this dtype without looking at them.
inline const char* bits_of(DType dtype) {
  int64_t size = size_of(dtype);
  require(size >= 1 && size <= 8);
  return size == 1 ? "bits8" : size == 2 ? "bits16" : size == 4 ? "bits32" : "bits64";
}

// Starts at least `threads`, in whole groups. No view may be empty. See Dispatch for the rest.
template <class Parameters>
void launch(Device& device, const hal::Shader& program, std::span<const Binding> bindings,
            const Parameters& parameters, int64_t threads, double work, Fault fault = kNoFault) {
  static_assert(sizeof parameters <= hal::kMaxParameterBytes);
  device.commands.dispatch(program, {bindings, std::as_bytes(std::span(&parameters, 1)),
                                     ceil_div(threads, program.group_size), work, fault});
}

template <class Parameters>
void launch(Device& device, const hal::Shader& program, std::initializer_list<Binding> bindings,
            const Parameters& parameters, int64_t threads, int64_t work, Fault fault = kNoFault) {
  launch(device, program, std::span(bindings), parameters, threads, static_cast<double>(work),
         fault);
}

}  // namespace tfdml
