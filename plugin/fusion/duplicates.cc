#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "fusion/passes.h"
#include "fusion/program/roles.h"

namespace tfdml::fusion {
namespace {

// Two reads with the same inputs, control ones too, may always run at the same moment.
bool can_merge(const GraphNode& node) {
  Part part = part_of(node.op);
  return node.is_on_gpu() && !node.is_fetched &&
         (part.role == Role::kRead || part.is_elementwise());
}

}  // namespace

void merge_duplicates(Graph& graph) {
  std::vector<int> survivor(graph.size());
  std::iota(survivor.begin(), survivor.end(), 0);
  std::map<std::pair<std::vector<Edge>, std::string>, int> seen;
  for (int index : graph.sorted()) {
    GraphNode& node = graph.nodes[index];
    for (Edge& input : node.inputs) input.node = survivor[input.node];
    if (!can_merge(node)) continue;
    std::vector<Edge> inputs = node.inputs;
    std::sort(inputs.begin() + node.data_inputs(), inputs.end());
    inputs.erase(std::unique(inputs.begin() + node.data_inputs(), inputs.end()), inputs.end());
    std::string description = node.op + node.device;
    for (const auto& [name, value] : node.attributes.all()) {
      if (!name.starts_with('_')) description += name + value.encoded;
    }
    survivor[index] = seen.try_emplace({inputs, description}, index).first->second;
    if (survivor[index] != index) graph.retire(index, survivor[index]);
  }
}

}  // namespace tfdml::fusion
