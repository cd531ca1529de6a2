// Runs a problem on the vendor library, in pieces that fit the submission budget.
#pragma once

#include <optional>

#include "primitives/directml/vendor_problem.h"
#include "runtime/device.h"

namespace tfdml {

// How many times it must be halved, as of now. Nothing if the pieces would be too small to gain.
std::optional<int> halvings_to_fit(Device& device, VendorProblem problem);

// False if the library declines a piece, or has been lost. Some of the result may then be written.
bool launch_on_vendor(Device& device, const VendorProblem& problem, int halvings);

}  // namespace tfdml
