#include <map>
#include <ranges>
#include <utility>

#include "rewrites/passes.h"

namespace tfdml::rewrites {
namespace {

Attributes of_same_dtype(const GraphNode& node) {
  Attributes attributes;
  attributes.copy("T", node.attributes);
  return attributes;
}

// The node's data inputs are combined in their order.
void reduce_inputs(Graph& graph, int index) {
  GraphNode node = graph.nodes[index];
  const std::string& reduction = node.attributes.text("reduction");
  const char* op = reduction == "sum"    ? "AddV2"
                   : reduction == "prod" ? "Mul"
                   : reduction == "max"  ? "Maximum"
                                         : "Minimum";
  Edge total = node.inputs[0];
  int count = node.data_inputs();
  for (int i = 1; i < count; ++i) {
    total = {graph.add(
        {node.name + "/" + op, op, node.device, {total, node.inputs[i]}, of_same_dtype(node)})};
  }
  node.inputs.erase(node.inputs.begin() + 1, node.inputs.begin() + count);
  node.inputs[0] = total;
  node.become("Identity", of_same_dtype(node));
  graph.nodes[index] = std::move(node);
}

void all_reduce(Graph& graph, const std::vector<int>& members) {
  std::vector<Edge>& gathered = graph.nodes[members[0]].inputs;
  for (size_t i = 1; i < members.size(); ++i) {
    GraphNode& node = graph.nodes[members[i]];
    gathered.insert(gathered.begin() + i, std::exchange(node.inputs[0], {members[0]}));
    node.become("Identity", of_same_dtype(node));
  }
  reduce_inputs(graph, members[0]);
}

// Before any graph pass, the CUDA build cuts each NcclReduce and NcclBroadcast into a part for each
// device. This joins them by edges again.
bool join_parts(Graph& graph) {
  std::map<std::string, int> roots;
  std::vector<int> others;
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    if (node.is_one_of({"_NcclReduceRecv", "_NcclBroadcastSend"})) {
      roots[node.attributes.text("shared_name")] = index;
    } else if (node.is_one_of({"_NcclReduceSend", "_NcclBroadcastRecv"})) {
      others.push_back(index);
    }
  }
  for (int index : others) {
    GraphNode& node = graph.nodes[index];
    auto root = roots.find(node.attributes.text("shared_name"));
    if (root == roots.end()) continue;
    if (node.op == "_NcclReduceSend") {
      GraphNode& total = graph.nodes[root->second];
      total.inputs.insert(total.inputs.begin() + total.data_inputs(), {index});
    } else {
      node.inputs[0] = {root->second};  // In place of the shape.
    }
    node.become("Identity", of_same_dtype(node));
  }
  for (int index : roots | std::views::values) {
    GraphNode& node = graph.nodes[index];
    if (node.op == "_NcclBroadcastSend") {
      node.become("Identity", of_same_dtype(node));
    } else if (node.data_inputs() == node.attributes.integer("num_devices")) {
      reduce_inputs(graph, index);
    }
  }
  return !roots.empty();
}

}  // namespace

bool replace_nccl(Graph& graph) {
  bool changed = join_parts(graph);
  std::map<std::string, std::vector<int>> by_name;
  for (int index = 0, size = graph.size(); index < size; ++index) {
    GraphNode& node = graph.nodes[index];
    if (!node.is_one_of({"NcclAllReduce", "NcclReduce", "NcclBroadcast"})) continue;
    changed = true;
    if (node.op == "NcclAllReduce") {
      by_name[node.attributes.text("shared_name")].push_back(index);
    } else if (node.op == "NcclReduce") {
      reduce_inputs(graph, index);
    } else {
      node.become("Identity", of_same_dtype(node));
    }
  }
  auto is_complete = [&](const std::vector<int>& members) {
    return std::ssize(members) == graph.nodes[members[0]].attributes.integer("num_devices");
  };
  for (const std::vector<int>& sharers : by_name | std::views::values) {
    // A function that was inlined twice has the same shared name in two scopes.
    std::map<std::string, std::vector<int>> by_scope;
    for (int index : sharers) {
      const std::string& name = graph.nodes[index].name;
      by_scope[is_complete(sharers) ? "" : name.substr(0, name.rfind('/') + 1)].push_back(index);
    }
    for (const std::vector<int>& members : by_scope | std::views::values) {
      if (is_complete(members)) all_reduce(graph, members);
    }
  }
  return changed;
}

}  // namespace tfdml::rewrites
