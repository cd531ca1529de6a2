#include <algorithm>

#include "fusion/passes.h"

namespace tfdml::fusion {
namespace {

bool is_costly(const GraphNode& node) {
  return node.is_one_of({"MatMul", "BatchMatMul", "BatchMatMulV2", "Conv2D", "Conv3D"}) &&
         node.attributes.has("T") && is_shader_float(node.attributes.dtype("T"));
}

}  // namespace

void free_products_from_arrays(Graph& graph) {
  // The write that tied an op to its array may have been pruned by now, so any array is a sign.
  if (!std::ranges::count(graph.nodes, "TensorArrayV3", &GraphNode::op)) return;
  auto source_of = [&](Edge input) -> const GraphNode& {
    const GraphNode& node = graph.nodes[input.node];
    return node.op == "Enter" ? graph.nodes[node.inputs.at(0).node] : node;
  };
  for (GraphNode& node : graph.nodes) {
    if (node.is_on_gpu() || !is_costly(node)) continue;
    // With its weights elsewhere, the program may have meant it to stay.
    const GraphNode& weights = source_of(node.inputs.at(1));
    if (!weights.is_on_gpu()) continue;
    node.device = weights.device;
    // As a loop's constant, they would otherwise be copied at every turn.
    graph.nodes[node.inputs[1].node].device = weights.device;
  }
}

}  // namespace tfdml::fusion
