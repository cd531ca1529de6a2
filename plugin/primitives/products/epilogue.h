// The elementwise work that follows a product or a convolution, and that runs as it is written.
#pragma once

#include <functional>
#include <optional>

#include "primitives/generated/sweep.h"

namespace tfdml {

// The two operands, and one more for partial totals, take bindings too.
inline constexpr size_t kMostEpilogueTensors = kMaxTensors - 3;

// Along the last axis.
struct Bias {
  View values;
  std::string_view activation = {};  // The formula that follows, if any.

  void apply(Device& device, const View& result) const;
};

// Whoever is given one must see to it that it runs.
struct Epilogue {
  // The dense tensor that the product would be written to. It need not be, if the sweep's body gets
  // the sums instead: that has as many elements, in the same order.
  View result;
  Sweep sweep;
  Fault fault = kNoFault;

  // In a dispatch of its own, once `result` is written.
  void apply(Device& device) const;
  // In the sweep that sums the product. `terms` has the body's shape, and one more axis to fold:
  // the first or the last. The body must have no totals of its own.
  void apply_to_totals(Device& device, Routine terms, int folded_axis) const;
  // Where it does no more than add one in place, and perhaps rectify the sum, as DirectML can.
  std::optional<Bias> as_bias(const View& written) const;
};

inline void apply(Device& device, const Epilogue* epilogue) {
  if (epilogue) epilogue->apply(device);
}

// Has `product` write `result`, and adds the bias to that.
void with_bias(Device& device, const View& result, const Bias& bias,
               const std::function<void(const Epilogue*)>& product);

}  // namespace tfdml
