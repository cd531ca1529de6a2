// Plans how a shader's threads run over several views of one shape.
#pragma once

#include <span>

#include "primitives/elementwise/walk_parameters.h"
#include "primitives/launch.h"

namespace tfdml {

// The views are collapsed, and those from `first_output` on are written.
Walk plan_walk(const Device& device, std::span<const View> views, size_t first_output,
               int most_items, bool allows_quads = true);

// An item costs about the same whether it has one element or four.
inline double work_of(const Spread& spread, size_t accesses) {
  return 16.0 * static_cast<double>(spread.threads * spread.items) * static_cast<double>(accesses);
}

}  // namespace tfdml
