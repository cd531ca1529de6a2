#include <algorithm>
#include <map>
#include <optional>

#include "fusion/passes.h"
#include "tf/proto.h"
#include "tf/registry.h"

namespace tfdml::fusion {
namespace {

// Finds where the GPU's kernels keep their inputs and outputs.
class Kernels {
 public:
  // The dtype of a tensor that is in host memory, though it could be in the device's.
  std::optional<DType> on_host(const GraphNode& node, int port, bool is_output) {
    auto op = op_definitions().find(node.op);
    if (op == op_definitions().end()) return std::nullopt;
    const Attributes& attributes = node.attributes;
    for (const auto& argument : is_output ? op->second.outputs : op->second.inputs) {
      Dims dtypes{static_cast<int64_t>(argument.dtype)};
      for (const std::string& name : {argument.dtype_from, argument.dtypes_from}) {
        if (attributes.has(name)) dtypes = attributes.integers(name);
      }
      if (attributes.has(argument.count_from)) {
        dtypes.resize(attributes.integer(argument.count_from), dtypes.at(0));
      }
      if (port >= std::ssize(dtypes)) {
        port -= static_cast<int>(dtypes.size());
        continue;
      }
      auto dtype = static_cast<DType>(dtypes[port]);
      bool is_plain = size_of(dtype) > 0 && !argument.is_reference;
      return is_plain && lists(node, argument.name) ? std::optional(dtype) : std::nullopt;
    }
    return std::nullopt;
  }

 private:
  bool lists(const GraphNode& node, const std::string& argument) {
    if (!by_op_.contains(node.op)) by_op_[node.op] = registered_kernels(node.op.c_str());
    auto fits = [&](const TypeChoice& choice) {
      return std::ranges::all_of(choice, [&](const auto& entry) {
        return !node.attributes.has(entry.first) ||
               std::ranges::count(node.attributes.integers(entry.first),
                                  static_cast<int64_t>(entry.second));
      });
    };
    for (const char* device : {"GPU", "DEFAULT"}) {
      for (const RegisteredKernel& kernel : by_op_[node.op]) {
        if (kernel.device != device || std::ranges::none_of(kernel.choices, fits)) continue;
        return std::ranges::count(kernel.on_host, argument) > 0;
      }
    }
    return false;
  }

  std::map<std::string, std::vector<RegisteredKernel>> by_op_;
};

}  // namespace

bool send_dead_uploads_from_cpu(Graph& graph) {
  int size = graph.size();
  Kernels kernels;
  std::vector<bool> may_be_dead(size);
  for (int index : graph.sorted()) {
    may_be_dead[index] =
        graph.nodes[index].op.ends_with("Switch") || graph.nodes[index].op == "_SwitchN";
    for (int port = 0; port < std::ssize(graph.nodes[index].inputs); ++port) {
      const GraphNode& node = graph.nodes[index];
      Edge input = node.inputs[port];
      if (!may_be_dead[input.node]) continue;
      may_be_dead[index] = true;
      const GraphNode& source = graph.nodes[input.node];
      if (input.is_control() || !node.is_on_gpu() || !source.is_on_gpu()) continue;
      std::optional<DType> dtype = kernels.on_host(source, input.port, true);
      if (!dtype || kernels.on_host(node, port, false)) continue;
      std::string cpu = source.device.substr(0, source.device.find("GPU:")) + "CPU:0";
      GraphNode detour{source.name + "/on_cpu", "Identity", cpu, {input}};
      detour.attributes.set("T", proto::integer(kTypeField, static_cast<int>(*dtype)));
      int added = graph.add(std::move(detour));
      graph.nodes[index].inputs[port] = {added, 0};
    }
  }
  return graph.size() > size;
}

}  // namespace tfdml::fusion
