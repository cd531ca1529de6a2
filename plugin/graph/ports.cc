#include "graph/ports.h"

namespace tfdml {
namespace {

std::vector<Port> ports(const GraphNode& node,
                        std::vector<OpDefinition::Argument> OpDefinition::* side) {
  std::vector<Port> result;
  auto op = op_definitions().find(node.op);
  if (op == op_definitions().end()) return result;
  const Attributes& attributes = node.attributes;
  for (const OpDefinition::Argument& argument : op->second.*side) {
    Dims dtypes{static_cast<int64_t>(argument.dtype)};
    for (const std::string& name : {argument.dtype_from, argument.dtypes_from}) {
      if (attributes.has(name)) dtypes = attributes.integers(name);
    }
    if (attributes.has(argument.count_from)) {
      dtypes = Dims(attributes.integer(argument.count_from), dtypes.at(0));
    }
    for (int64_t dtype : dtypes) result.push_back({&argument, static_cast<DType>(dtype)});
  }
  return result;
}

}  // namespace

std::vector<Port> input_ports(const GraphNode& node) { return ports(node, &OpDefinition::inputs); }

std::vector<Port> output_ports(const GraphNode& node) {
  return ports(node, &OpDefinition::outputs);
}

}  // namespace tfdml
