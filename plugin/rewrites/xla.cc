#include <algorithm>

#include "rewrites/passes.h"

namespace tfdml::rewrites {
namespace {

constexpr const char* kMustCompile = "_XlaMustCompile";

bool needs_the_gpu(const Graph& graph, const GraphNode& node, const Dims& input_dtypes) {
  for (int i = 0; i < std::min<int>(node.data_inputs(), input_dtypes.size()); ++i) {
    bool is_handle = static_cast<DType>(input_dtypes[i]) == DType::kResource;
    if (is_handle && graph.nodes[node.inputs[i].node].is_on_gpu()) return true;
  }
  return node.is_on_gpu();
}

// What tf.xla.experimental.compile leaves.
bool call_instead_of_launching(const Graph& graph, GraphNode& node) {
  const Attributes& launch = node.attributes;
  Dims dtypes = launch.integers("Tconstants");
  std::ranges::copy(launch.integers("Targs"), std::back_inserter(dtypes));
  dtypes.resize(node.data_inputs(), static_cast<int>(DType::kResource));
  if (!needs_the_gpu(graph, node, dtypes)) return false;
  std::vector<DType> inputs;
  for (int64_t dtype : dtypes) inputs.push_back(static_cast<DType>(dtype));
  Attributes call;
  call.set_dtypes("Tin", inputs).copy("Tout", launch, "Tresults").copy("f", launch, "function");
  for (const char* unset : {"config", "config_proto", "executor_type"}) {
    call.set_text(unset, "");
  }
  node.become("StatefulPartitionedCall", std::move(call));
  return true;
}

bool call_without_compiling(const Graph& graph, GraphNode& node) {
  Attributes call = node.attributes;
  if (!needs_the_gpu(graph, node, call.has("Tin") ? call.integers("Tin") : Dims{})) return false;
  // Only XLA lets the CPU run all that such a function may hold, as grouped convolutions.
  for (Edge input : node.inputs) {
    if (!node.is_on_gpu() && graph.nodes[input.node].is_on_gpu()) {
      node.device = graph.nodes[input.node].device;
    }
  }
  call.set_flag(kMustCompile, false);
  node.become(node.op, std::move(call));
  return true;
}

}  // namespace

bool keep_xla_off_the_gpu(Graph& graph) {
  bool changed = false;
  for (GraphNode& node : graph.nodes) {
    if (node.op == "XlaLaunch") {
      changed |= call_instead_of_launching(graph, node);
    } else if (node.attributes.flag(kMustCompile)) {
      changed |= call_without_compiling(graph, node);
    } else if (node.op.starts_with("Xla") && node.is_on_gpu() && node.attributes.has_function()) {
      node.device = node.host_device();
      changed = true;
    }
  }
  return changed;
}

}  // namespace tfdml::rewrites
