// A matrix product or a convolution, with its axes in the order of hal::VendorOperation.
#pragma once

#include <optional>
#include <utility>

#include "primitives/convolution/convolution.h"
#include "primitives/view.h"
#include "runtime/vendor.h"

namespace tfdml {

struct VendorProblem {
  VendorKind kind;
  View a, b, out;
  hal::VendorOperation operation;  // All but its tensors.
  std::optional<View> bias = {};

  // Nothing where a vendor library has no such operator.
  static std::optional<VendorProblem> of_matmul(const View& a, const View& b, const View& out);
  static std::optional<VendorProblem> of_convolution(VendorKind::Role role, const Convolution& c);

  // Takes on the bias and the activation. False for a gradient.
  bool fuse(const Bias& added);

  // The terms of each sum.
  int64_t depth() const;
  double work() const;
  // Two problems that each make about half of the result. Nothing if it is as small as it gets.
  std::optional<std::pair<VendorProblem, VendorProblem>> halves() const;
  // With its tensors, whose strides must not be negative.
  hal::VendorOperation describe() const;
};

}  // namespace tfdml
