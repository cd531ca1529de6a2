#pragma once

#include <array>

#include "tf/kernel/context.h"

namespace tfdml::ops {

// The fields of a Map row of the op table.
struct MapTraits {
  bool broadcasts = true;
  bool divides = false;
  std::array<const char*, 4> scalars = {};
};

// Runs the formula that has the op's name over all of its inputs.
void map_op(Context& context, const MapTraits& traits);

}  // namespace tfdml::ops
