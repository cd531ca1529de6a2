// Lets DirectML compete with our shaders for matrix products and convolutions. It gets a problem
// only where it has been timed and found faster, and has got that very problem right.
#pragma once

#include <functional>
#include <optional>

#include "primitives/directml/vendor_problem.h"
#include "primitives/products/epilogue.h"
#include "runtime/device.h"

namespace tfdml {

// What a product or a convolution reads and writes.
struct Operands {
  View a, b, out;
  const Epilogue* epilogue = nullptr;
  std::optional<Bias> bias = {};  // The epilogue, if the library could run it.
};

// The two ways to compute it, on these operands or on others that are laid out like them.
struct Contenders {
  std::function<std::optional<VendorProblem>(const Operands&)> for_vendor;
  std::function<void(const Operands&)> by_shaders;
};

void run_faster(Device& device, Operands operands, const Contenders& contenders);

}  // namespace tfdml
