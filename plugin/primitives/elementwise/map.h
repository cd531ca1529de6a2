// Elementwise work: a formula of the op table, over broadcast views.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

// What a formula reads as scalar(i) or integer(i).
struct Constant {
  uint32_t bits = 0;

  Constant() = default;
  Constant(float value) : bits(std::bit_cast<uint32_t>(value)) {}
  Constant(int32_t value) : bits(static_cast<uint32_t>(value)) {}
};

struct MapOptions {
  std::array<Constant, 8> constants = {};
  Fault fault = kNoFault;  // For a formula that calls fault() or divides integers.
};

// `variant` is one of the formula's dtypes. The outputs have one shape, which the inputs are
// broadcast to. An output may be the very view that an input is, but may not overlap one otherwise.
void map(Device& device, std::string_view formula, DType variant, std::vector<View> inputs,
         const std::vector<View>& outputs, const MapOptions& options = {});

// The variant is the dtype of the first input.
inline void map(Device& device, std::string_view formula, std::vector<View> inputs,
                const View& output, const MapOptions& options = {}) {
  DType variant = inputs.at(0).dtype;
  map(device, formula, variant, std::move(inputs), {output}, options);
}

}  // namespace tfdml
