#include "graph/host_memory.h"
#include "rewrites/passes.h"

namespace tfdml::rewrites {

bool send_dead_uploads_from_cpu(Graph& graph) {
  int size = graph.size();
  HostMemory host;
  auto is_held = [&](const GraphNode& node, const std::vector<Port>& ports, int port) {
    return port < std::ssize(ports) && host.holds(node, ports[port]);
  };
  std::vector<bool> may_be_dead(size);
  for (int index : graph.sorted()) {
    may_be_dead[index] = graph.nodes[index].is(Trait::kSwitch);
    for (int port = 0; port < std::ssize(graph.nodes[index].inputs); ++port) {
      const GraphNode& node = graph.nodes[index];
      Edge input = node.inputs[port];
      if (!may_be_dead[input.node]) continue;
      may_be_dead[index] = true;
      const GraphNode& source = graph.nodes[input.node];
      if (input.is_control() || !node.is_on_gpu() || !source.is_on_gpu()) continue;
      std::vector<Port> outputs = output_ports(source);
      if (!is_held(source, outputs, input.port) || is_held(node, input_ports(node), port)) continue;
      GraphNode detour{source.name + "/on_cpu", "Identity", source.host_device(), {input}};
      detour.attributes.set_dtype("T", outputs[input.port].dtype);
      int added = graph.add(std::move(detour));
      graph.nodes[index].inputs[port] = {added, 0};
    }
  }
  return graph.size() > size;
}

}  // namespace tfdml::rewrites
