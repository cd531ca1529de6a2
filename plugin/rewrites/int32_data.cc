// Our own kernels for int32 in device memory are asked for by a label. TensorFlow's ops that only
// pass a tensor on have no such kernels, so through those the same bits travel as float32.
#include <algorithm>
#include <optional>

#include "graph/host_memory.h"
#include "rewrites/int32_choice.h"
#include "rewrites/passes.h"
#include "tf/kernel/kernels.h"

namespace tfdml::rewrites {
namespace {

// Grappler comes twice, and the second time knows less of shapes. So the first choice stands.
constexpr const char* kStaysOnHost = "_dml_stays_on_host";
constexpr DType kCarrier = DType::kFloat32;

bool only_passes_on(const GraphNode& node) {
  return node.is(Trait::kMeasures) || node.is(Trait::kPassesOn) || node.routes();
}

void give_label(GraphNode& node) { node.attributes.set_text(kLabelAttribute, kInt32Label); }

// TensorFlow's own passes may since have made a node into another op, and left it the label.
void drop_stale_label(GraphNode& node, HostMemory& host) {
  if (!node.attributes.has(kLabelAttribute) ||
      node.attributes.text(kLabelAttribute) != kInt32Label || host.has_kernel(node)) {
    return;
  }
  node.attributes.erase(kLabelAttribute);
}

std::optional<GraphNode> device_form(const GraphNode& node, HostMemory& host) {
  const Attributes& attributes = node.attributes;
  const char* dtype = node.op == "Range"          ? "Tidx"
                      : node.op == "Cast"         ? "SrcT"
                      : attributes.has("Tparams") ? "Tparams"
                                                  : "T";
  if (!node.is_on_gpu() || node.op.starts_with("Ref") || node.op == "_SwitchN" ||
      !attributes.has(dtype) ||
      attributes.integers(dtype) != Dims{static_cast<int>(DType::kInt32)} ||
      attributes.has(kLabelAttribute) || attributes.has(kStaysOnHost)) {
    return std::nullopt;
  }
  GraphNode form = node;
  form.annotations.clear();  // Its full type says where its results are.
  if (!only_passes_on(node)) {
    give_label(form);
  } else if (!node.is_fetched || node.is(Trait::kMeasures)) {
    form.attributes.set_dtype("T", kCarrier);
  } else {
    return std::nullopt;
  }
  return host.has_kernel(form) ? std::optional(form) : std::nullopt;
}

// The same bits as uint32, which TensorFlow uploads once and for all.
GraphNode device_constant(const GraphNode& constant) {
  GraphNode result{constant.name + "/on_device", "Const", constant.device, constant.inputs};
  result.attributes.set_dtype("dtype", DType::kUint32);
  result.attributes.set_tensor("value", TensorMessage(constant.value).as_uint32());
  return result;
}

// Gives the nodes that have moved, and their users, inputs of the dtypes that they now take.
class Adapters {
 public:
  Adapters(Graph& graph, HostMemory& host) : graph_(graph), host_(host) {}

  void fit(int index, const std::vector<bool>& has_moved) {
    const GraphNode node = graph_.nodes[index];
    std::vector<Port> ports = input_ports(node);
    for (int i = 0; i < node.data_inputs(); ++i) {
      Edge input = node.inputs[i];
      if (!has_moved[index] && !has_moved[input.node]) continue;
      const GraphNode& source = graph_.nodes[input.node];
      std::vector<Port> outputs = output_ports(source);
      // An op whose definition is unknown is a neighbour by way of int32.
      bool is_known = i < std::ssize(ports), is_given = input.port < std::ssize(outputs);
      DType from = is_given ? outputs[input.port].dtype : DType::kInt32;
      DType to = is_known ? ports[i].dtype : DType::kInt32;
      auto carries = [&](int each, Port port) {
        return has_moved[each] && only_passes_on(graph_.nodes[each]) &&
               port.argument->dtype_from == "T";
      };
      bool gives_carrier = is_given && carries(input.node, outputs[input.port]);
      bool takes_carrier = is_known && carries(index, ports[i]);
      if (source.op == "Const" && !source.is_fetched && from == DType::kInt32 &&
          source.device == node.device && !host_.holds(node, ports.at(i))) {
        input = constant_as(input, to);
      } else if (gives_carrier != takes_carrier) {
        input = gives_carrier ? bitcast(input, kCarrier, DType::kInt32, source.device)
                              : bitcast(input, DType::kInt32, kCarrier, node.device);
      }
      graph_.nodes[index].inputs[i] = input;
    }
  }

 private:
  Edge constant_as(Edge constant, DType dtype) {
    auto [entry, is_new] = constants_.try_emplace(constant.node);
    if (is_new) entry->second = graph_.add(device_constant(graph_.nodes[constant.node]));
    return bitcast({entry->second}, DType::kUint32, dtype, graph_.nodes[constant.node].device);
  }

  // With the label, which also keeps TensorFlow from folding a constant back into int32.
  Edge bitcast(Edge input, DType from, DType to, std::string device) {
    auto [entry, is_new] = bitcasts_.try_emplace({input, to, device});
    if (!is_new) return entry->second;
    GraphNode node{graph_.nodes[input.node].name + "/bits", "Bitcast", device, {input}};
    node.attributes.set_dtype("T", from);
    node.attributes.set_dtype("type", to);
    if (from != kCarrier) give_label(node);
    return entry->second = {graph_.add(std::move(node))};
  }

  Graph& graph_;
  HostMemory& host_;
  std::map<int, int> constants_;
  std::map<std::tuple<Edge, DType, std::string>, Edge> bitcasts_;
};

}  // namespace

void keep_int32_data_on_gpu(Graph& graph) {
  if (!has_int32_kernels()) return;
  HostMemory host;
  std::map<int, GraphNode> candidates;
  int size = graph.size();
  for (int index = 0; index < size; ++index) {
    drop_stale_label(graph.nodes[index], host);
    if (auto form = device_form(graph.nodes[index], host)) candidates.emplace(index, *form);
  }
  if (candidates.empty()) return;
  std::vector<bool> chosen = choose_int32_data(graph, candidates), has_moved(size);
  for (auto& [index, form] : candidates) {
    has_moved[index] = chosen[index];
    if (chosen[index]) {
      graph.nodes[index] = std::move(form);
    } else {
      graph.nodes[index].attributes.set_flag(kStaysOnHost, true);
    }
  }
  Adapters adapters(graph, host);
  for (int index = 0; index < size; ++index) adapters.fit(index, has_moved);
}

}  // namespace tfdml::rewrites
