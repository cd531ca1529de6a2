#include "rewrites/passes.h"
#include "tf/kernel/held_assignment.h"

namespace tfdml::rewrites {

bool guard_assignments(Graph& graph) {
  int size = graph.size();
  for (int index = 0; index < size; ++index) {
    const GraphNode& node = graph.nodes[index];
    if (node.is_removed || node.op != "AssignVariableOp" || !node.is_on_gpu()) continue;
    DType dtype = node.attributes.dtype("dtype");
    if (size_of(dtype) == 0 || dtype == DType::kInt32) continue;
    if (graph.nodes[node.inputs[1].node].is_one_of({kValueToAssign, "Const"})) continue;
    GraphNode guard{node.name + "/value", kValueToAssign, node.device, node.inputs};
    guard.attributes.set("dtype", node.attributes.all().at("dtype").encoded);
    int added = graph.add(std::move(guard));
    graph.nodes[index].inputs[1] = {added, 0};
  }
  return graph.size() > size;
}

}  // namespace tfdml::rewrites
