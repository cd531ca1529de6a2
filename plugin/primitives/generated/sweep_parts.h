// Sweeps over tensors that span buffers.
#pragma once

#include "primitives/generated/sweep.h"

namespace tfdml {

bool spans_buffers(const Sweep& whole);
void sweep_in_parts(Device& device, Sweep whole, Fault fault);
// As sweep(), for operands that are short enough.
void sweep_whole(Device& device, std::vector<Sweep> sweeps, Fault fault);

}  // namespace tfdml
