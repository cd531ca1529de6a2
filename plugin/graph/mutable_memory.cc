#include "graph/mutable_memory.h"

#include "graph/ports.h"

namespace tfdml {

std::vector<bool> may_be_overwritten(const Graph& graph) {
  auto may_share_an_input = [&](int index) {
    const GraphNode& node = graph.nodes[index];
    return !node.is(Trait::kMeasures) && !node.is(Trait::kMakesNewValues);
  };
  std::vector<int> pending;
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    auto is_reference = [](Port port) { return port.argument->is_reference; };
    if (std::ranges::any_of(output_ports(node), is_reference)) pending.push_back(index);
    if (node.is(Trait::kOverwritesInput)) pending.push_back(node.inputs.at(0).node);
  }
  std::vector<bool> result(graph.size());
  if (pending.empty()) return result;
  std::vector<std::vector<int>> users = graph.users();
  while (!pending.empty()) {
    int index = pending.back();
    pending.pop_back();
    if (result[index]) continue;
    result[index] = true;
    for (int user : users[index]) {
      auto is_its_value = [&](Edge input) { return input.node == index && !input.is_control(); };
      if (may_share_an_input(user) && std::ranges::any_of(graph.nodes[user].inputs, is_its_value)) {
        pending.push_back(user);
      }
    }
  }
  return result;
}

}  // namespace tfdml
