#include <algorithm>
#include <numeric>

#include "graph/host_memory.h"
#include "graph/static_shapes.h"
#include "rewrites/passes.h"
#include "tf/device/float64.h"
#include "tf/fallback/host_images.h"
#include "tf/kernel/shape_kernels.h"

namespace tfdml::rewrites {
namespace {

bool may_leave_the_gpu(const GraphNode& node, const std::vector<Port>& ports, HostMemory& kernels) {
  auto is_state = [](Port port) {
    return port.dtype == DType::kResource || port.argument->is_reference;
  };
  return node.is_on_gpu() && !node.attributes.has_function() &&
         (!node.op.starts_with('_') || node.routes()) && !node.op.starts_with("Collective") &&
         std::ranges::none_of(ports, is_state) && kernels.has_cpu_kernel(node);
}

// Channels first, dilations and groups, which only the fallback can restate for the CPU.
bool needs_the_fallback(const Graph& graph, int index) {
  const GraphNode& node = graph.nodes[index];
  const Attributes& attributes = node.attributes;
  auto found = op_definitions().find(node.op);
  if (found == op_definitions().end() || !may_need_cpu_layout(found->second)) return false;
  std::string format = attributes.has("data_format") ? attributes.text("data_format") : "";
  Dims dilations = attributes.has("dilations") ? attributes.integers("dilations") : Dims{};
  if (format.starts_with("NC") || format == "CHANNELS_FIRST" || product(dilations) > 1) return true;
  if (!node.op.starts_with("Conv")) return false;
  auto gives = [&](const char* what) { return node.op.find(what) != node.op.npos; };
  const Dims* image = static_shape(graph, gives("BackpropInput") ? Edge{index} : node.inputs[0]);
  const Dims* filter = static_shape(graph, gives("BackpropFilter") ? Edge{index} : node.inputs[1]);
  return !image || !filter || image->empty() || filter->size() < 2 ||
         image->back() != filter->end()[-2];
}

// What cannot leave, such as a float32 weight, makes even a little work on it worth doing here.
bool is_worth_a_gpu(const Graph& graph, int index, bool is_held) {
  const GraphNode& node = graph.nodes[index];
  if (!node.is_on_gpu() || node.op == "_Arg") return false;
  std::vector<Port> outputs = output_ports(node);
  if (outputs.empty()) return false;
  DType dtype = outputs[0].dtype;
  if (is_held) return is_shader_float(dtype) && !has_at_most(graph, {index}, 1);
  bool is_data = size_of(dtype) > 0 && dtype != DType::kInt32 && dtype != DType::kBool;
  return is_data && !has_at_most(graph, {index}, kMostShapeValues);
}

}  // namespace

void keep_float64_on_cpu(Graph& graph) {
  if (!float64_belongs_on_cpu()) return;
  // The nodes that hand one list on must move together, or it would be copied at each turn.
  std::vector<int> parents(graph.size());
  std::iota(parents.begin(), parents.end(), 0);
  auto root = [&](int node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  std::vector<std::vector<Port>> ports(graph.size());
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    if (!node.is_on_gpu()) continue;
    ports[index] = input_ports(node);
    for (int i = 0; i < std::min<int>(node.data_inputs(), ports[index].size()); ++i) {
      int source = node.inputs[i].node;
      if (ports[index][i].dtype == DType::kVariant && graph.nodes[source].is_on_gpu()) {
        parents[root(index)] = root(source);
      }
    }
    std::ranges::copy(output_ports(node), std::back_inserter(ports[index]));
  }
  std::vector<bool> has_float64(graph.size()), is_held(graph.size());
  for (int index = 0; index < graph.size(); ++index) {
    if (std::ranges::any_of(ports[index], is_made_of_float64, &Port::dtype)) {
      has_float64[root(index)] = true;
    }
  }
  if (std::ranges::count(has_float64, true) == 0) return;
  HostMemory kernels;
  for (int index = 0; index < graph.size(); ++index) {
    if (!may_leave_the_gpu(graph.nodes[index], ports[index], kernels) ||
        needs_the_fallback(graph, index)) {
      is_held[root(index)] = true;
    }
  }
  // Unless the GPU has other work worth doing, the shapes, counters and scalars go too.
  bool moves_some = false, has_other_work = false;
  for (int index = 0; index < graph.size(); ++index) {
    moves_some |= has_float64[root(index)] && !is_held[root(index)];
    has_other_work |=
        !has_float64[root(index)] && is_worth_a_gpu(graph, index, is_held[root(index)]);
  }
  for (int index = 0; index < graph.size() && moves_some; ++index) {
    if (!is_held[root(index)] && (has_float64[root(index)] || !has_other_work)) {
      graph.nodes[index].device = graph.nodes[index].host_device();
    }
  }
}

}  // namespace tfdml::rewrites
