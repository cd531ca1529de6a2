// What a node takes and gives, from its op's definition.
#pragma once

#include <vector>

#include "graph/graph.h"
#include "tf/abi/registry.h"

namespace tfdml {

struct Port {
  const OpDefinition::Argument* argument;
  DType dtype;  // Zero where the node does not say.
};

// Empty for a call of a function by its name.
std::vector<Port> input_ports(const GraphNode& node);
std::vector<Port> output_ports(const GraphNode& node);

}  // namespace tfdml
