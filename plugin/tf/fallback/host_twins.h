// An eager context cannot run ops on references, and would share one random stream between nodes.
// For such an op the host runs a twin, which gives the same numbers.
#pragma once

#include "tf/fallback/host_ops.h"
#include "tf/kernel/node.h"

namespace tfdml {

// The op that does to resource variables what this one does to references, or null.
const OpDefinition* resource_twin(const OpDefinition& op);
// The op that draws from a given key and counter what this one draws from its stream, or null.
const OpDefinition* stateless_twin(const std::string& op);

// Runs the node's op or its twin. Variables are given by handle, and no reference is returned.
std::vector<HostValue> run_as_host_op(Node& node, std::span<const HostValue> inputs,
                                      int output_count);

}  // namespace tfdml
