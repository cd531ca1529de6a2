#pragma once

#include "tf/abi/registry.h"
#include "tf/fallback/host_ops.h"

namespace tfdml {

// As run_host_op(), but it also takes an op that only older graphs may have. An eager context
// refuses those, so it runs in a graph of the last version that allowed it.
std::vector<HostValue> run_host_op_of_any_age(const OpDefinition& op, const Attributes& attributes,
                                              std::span<const HostValue> inputs, int output_count);

}  // namespace tfdml
