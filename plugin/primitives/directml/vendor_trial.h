// Checks a vendor library at a problem's real size, since the size chooses its kernel.
#pragma once

#include "primitives/directml/vendor.h"

namespace tfdml {

// How a problem is put to the library.
struct VendorForm {
  bool half_precision = false;
  bool fused = false;  // With the bias.
  int halvings = 0;

  // Nothing if the library has no such operator.
  std::optional<VendorProblem> of(const Operands& operands, const Contenders& contenders) const;
};

// Both contenders run on noise. The operands lend only their layout.
Vendor::Verdict try_vendor(Device& device, const Operands& operands, const Contenders& contenders,
                           const VendorForm& form);

}  // namespace tfdml
