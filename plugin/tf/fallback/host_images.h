// Programs that see a GPU ask for channels first, dilations and groups, which many of TensorFlow's
// CPU kernels refuse. This restates such an op as ones that they take.
#pragma once

#include "tf/abi/registry.h"
#include "tf/fallback/host_ops.h"

namespace tfdml {

// The ops that this leaves out, for biases and batch normalization, take either layout.
bool may_need_cpu_layout(const OpDefinition& op);

// Any other op runs as it is.
std::vector<HostValue> run_in_cpu_layout(const OpDefinition& op, const Attributes& attributes,
                                         std::span<const HostValue> inputs, int output_count);

}  // namespace tfdml
