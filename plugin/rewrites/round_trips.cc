#include <algorithm>

#include "graph/host_memory.h"
#include "rewrites/passes.h"

namespace tfdml::rewrites {
namespace {

bool is_logical(DType dtype) {
  return dtype == DType::kBool || dtype == DType::kInt32 || dtype == DType::kInt64;
}

// For each node, the sources of its inputs, by where its kernel wants them.
struct Sources {
  std::vector<std::vector<Edge>> on_host, on_device;
  std::vector<std::vector<bool>> gives_on_host;  // For each output.

  explicit Sources(const Graph& graph)
      : on_host(graph.size()), on_device(graph.size()), gives_on_host(graph.size()) {
    HostMemory host;
    for (int index = 0; index < graph.size(); ++index) {
      const GraphNode& node = graph.nodes[index];
      auto is_held = [&](Port port) { return !node.is_on_gpu() || host.holds(node, port); };
      std::vector<Port> ports = input_ports(node);
      for (int i = 0; i < std::min<int>(node.data_inputs(), ports.size()); ++i) {
        (is_held(ports[i]) ? on_host : on_device)[index].push_back(node.inputs[i]);
      }
      for (Port port : output_ports(node)) gives_on_host[index].push_back(is_held(port));
    }
  }

  bool starts_on_host(Edge edge) const {
    const std::vector<bool>& outputs = gives_on_host[edge.node];
    return edge.port < std::ssize(outputs) && outputs[edge.port];
  }
};

// The cheap nodes that need no value from the GPU, except once at the start of a loop.
std::vector<bool> free_of_the_gpu(const Graph& graph, const Sources& sources) {
  HostMemory kernels;
  std::vector<bool> is_free;
  std::vector<int> bound;
  std::vector<std::vector<int>> dependants(graph.size());
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    is_free.push_back(node.is_on_gpu() && is_cheap(node) && kernels.has_cpu_kernel(node));
    if (!is_free[index]) bound.push_back(index);
    for (Edge input : sources.on_device[index]) {
      if (!node.is(Trait::kEnter) && !sources.starts_on_host(input)) {
        dependants[input.node].push_back(index);
      }
    }
  }
  while (!bound.empty()) {
    int source = bound.back();
    bound.pop_back();
    for (int user : dependants[source]) {
      if (is_free[user]) bound.push_back(user);
      is_free[user] = false;
    }
  }
  return is_free;
}

}  // namespace

bool is_cheap(const GraphNode& node) {
  auto op = op_definitions().find(node.op);
  if (op == op_definitions().end() || op->second.is_stateful || node.op.starts_with('_') ||
      node.op.starts_with("Placeholder") || node.op.starts_with("Xla") ||
      node.op.starts_with("Cudnn") || node.attributes.has_function() ||
      node.attributes.has(kLabelAttribute)) {
    return false;
  }
  bool takes_floats = node.is_one_of({"Const", "Identity"}) || node.is(Trait::kElementwise);
  auto fits = [&](Port port) {
    return is_logical(port.dtype) || (takes_floats && port.dtype == DType::kFloat32);
  };
  return std::ranges::all_of(input_ports(node), fits) &&
         std::ranges::all_of(output_ports(node), fits);
}

void cut_round_trips(Graph& graph) {
  Sources sources(graph);
  std::vector<bool> is_free = free_of_the_gpu(graph, sources);
  std::vector<int> wanted;
  auto want = [&](const std::vector<Edge>& edges) {
    for (Edge edge : edges) {
      if (!sources.starts_on_host(edge)) wanted.push_back(edge.node);
    }
  };
  std::ranges::for_each(sources.on_host, want);
  while (!wanted.empty()) {
    int index = wanted.back();
    wanted.pop_back();
    GraphNode& node = graph.nodes[index];
    if (!is_free[index] || !node.is_on_gpu()) continue;
    node.device = node.host_device();
    want(sources.on_device[index]);
  }
}

}  // namespace tfdml::rewrites
