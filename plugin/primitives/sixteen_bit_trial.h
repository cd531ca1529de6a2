// Shaders with 16-bit types are optional, and each has a plain form to be tried against.
#pragma once

#include "runtime/device.h"

namespace tfdml {

// Before the device has other work. If they fail, they leave its features, with a warning.
void try_sixteen_bit_types(Device& device);

}  // namespace tfdml
