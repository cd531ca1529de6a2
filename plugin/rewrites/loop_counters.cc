#include <algorithm>
#include <numeric>

#include "rewrites/passes.h"

namespace tfdml::rewrites {
namespace {

bool works_on_counters(const GraphNode& node) {
  return node.is_one_of({"EmptyTensorList", "TensorListPushBack", "TensorListPopBack"}) &&
         node.has_dtype("element_dtype", DType::kInt32);
}

bool passes_lists_on(const GraphNode& node) {
  return (node.routes() || node.op == "Identity") && node.has_dtype("T", DType::kVariant);
}

bool takes_list_at(const GraphNode& node, int input) {
  return node.is(Trait::kMerge) || (input == 0 && node.op != "EmptyTensorList");
}

bool gives_list_at(const GraphNode& node, int port) { return port == 0 || node.is(Trait::kSwitch); }

// The nodes of each list of int32 that no other kind of op touches.
std::vector<bool> lists_of_counters(const Graph& graph) {
  std::vector<int> parents(graph.size());
  std::iota(parents.begin(), parents.end(), 0);
  auto root = [&](int node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  std::vector<bool> known;
  for (const GraphNode& node : graph.nodes) {
    known.push_back(node.is_on_gpu() && !node.is_fetched &&
                    (works_on_counters(node) || passes_lists_on(node)));
  }
  for (int user = 0; user < graph.size(); ++user) {
    const GraphNode& node = graph.nodes[user];
    for (int i = 0; i < node.data_inputs(); ++i) {
      auto [source, port] = node.inputs[i];
      if ((known[user] && takes_list_at(node, i)) ||
          (known[source] && gives_list_at(graph.nodes[source], port))) {
        parents[root(user)] = root(source);
      }
    }
  }
  std::vector<bool> escapes(graph.size()), result;
  for (int i = 0; i < graph.size(); ++i) {
    if (!known[i]) escapes[root(i)] = true;
  }
  for (int i = 0; i < graph.size(); ++i) result.push_back(!escapes[root(i)]);
  return result;
}

}  // namespace

void keep_counters_on_host(Graph& graph) {
  std::vector<bool> lists = lists_of_counters(graph);
  for (int i = 0; i < graph.size(); ++i) {
    if (lists[i]) graph.nodes[i].device = graph.nodes[i].host_device();
  }
}

}  // namespace tfdml::rewrites
