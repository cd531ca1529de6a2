#include <algorithm>

#include "graph/host_memory.h"
#include "rewrites/passes.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::rewrites {
namespace {

// For each node on the CPU, whether its results go on to the GPU.
std::vector<bool> lead_to_the_gpu(const Graph& graph) {
  std::vector<bool> leads(graph.size());
  std::vector<int> next;
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    if (node.is_on_gpu() && node.op != "_Retval") next.push_back(index);
  }
  while (!next.empty()) {
    const GraphNode& node = graph.nodes[next.back()];
    next.pop_back();
    for (Edge input : node.inputs) {
      if (input.is_control() || graph.nodes[input.node].is_on_gpu() || leads[input.node]) continue;
      leads[input.node] = true;
      next.push_back(input.node);
    }
  }
  return leads;
}

// Shapes, and what comes into the graph or is constant, are not the GPU's work.
bool is_computed_on_gpu(const Graph& graph, HostMemory& kernels, Edge edge) {
  const GraphNode* source = &graph.nodes[edge.node];
  std::vector<Port> ports = output_ports(*source);
  if (edge.is_control() || edge.port >= std::ssize(ports)) return false;
  Port port = ports[edge.port];
  if (!source->is_on_gpu() || size_of(port.dtype) == 0 || kernels.holds(*source, port))
    return false;
  while (source->is(Trait::kPassesOn)) source = &graph.nodes[source->inputs[0].node];
  return source->is_on_gpu() && source->data_inputs() > 0 && !source->routes();
}

}  // namespace

bool count_host_trips(Graph& graph) {
  if (!op_definitions().contains(kCountTrip) ||
      std::ranges::count(graph.nodes, kCountTrip, &GraphNode::op)) {
    return false;
  }
  HostMemory kernels;
  std::vector<bool> leads = lead_to_the_gpu(graph);
  int count = graph.size();
  for (int index = 0; index < count; ++index) {
    const GraphNode& node = graph.nodes[index];
    // A function of the program's own is on the host by its choice.
    if (!leads[index] || node.op.ends_with("PyFunc") || node.op == "PyFuncStateless" ||
        node.attributes.has_function() || kernels.has_kernel(node)) {
      continue;
    }
    auto source = std::ranges::find_if(
        node.inputs, [&](Edge edge) { return is_computed_on_gpu(graph, kernels, edge); });
    if (source == node.inputs.end()) continue;
    GraphNode counter{node.name + "/trip", kCountTrip, graph.nodes[source->node].device};
    counter.attributes.set_text("op", node.op);
    counter.inputs = {{source->node, Edge::kControl}};
    int added = graph.add(std::move(counter));
    graph.nodes[index].inputs.push_back({added, Edge::kControl});
  }
  return graph.size() > count;
}

}  // namespace tfdml::rewrites
