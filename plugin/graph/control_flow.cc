#include "graph/control_flow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/error.h"

namespace tfdml {
namespace {

// A predicate, and the value that it must have.
using Condition = std::pair<Edge, int>;
using Conditions = std::set<Condition>;

// A Merge runs if any input does. That is no condition at all where they are one predicate's sides.
Conditions merged(int merge, const std::vector<Conditions>& sides) {
  if (sides.size() == 1) return sides[0];
  Conditions result, apart;
  for (const Conditions& side : sides) result.insert(side.begin(), side.end());
  if (sides.size() == 2) {
    std::ranges::set_symmetric_difference(sides[0], sides[1], std::inserter(apart, apart.end()));
  }
  if (apart.size() != 2 || apart.begin()->first != apart.rbegin()->first) {
    return {{{merge, Edge::kControl}, 0}};
  }
  for (const Condition& condition : apart) result.erase(condition);
  return result;
}

}  // namespace

Graph with_loop_edges(const Graph& graph) {
  std::map<std::string, int> condition_of;
  for (const GraphNode& node : graph.nodes) {
    if (!node.is(Trait::kSwitch) || graph.nodes[node.inputs.at(1).node].op != "LoopCond") continue;
    const GraphNode& merge = graph.nodes[node.inputs[0].node];
    for (Edge input : merge.inputs) {
      const GraphNode& enter = graph.nodes[input.node];
      if (merge.is(Trait::kMerge) && enter.is(Trait::kEnter)) {
        condition_of[enter.attributes.text("frame_name")] = node.inputs[1].node;
      }
    }
  }
  Graph result = graph;
  for (int index = 0; index < graph.size(); ++index) {
    if (!graph.nodes[index].is(Trait::kEnter)) continue;
    auto found = condition_of.find(graph.nodes[index].attributes.text("frame_name"));
    require(found != condition_of.end());
    result.nodes[found->second].inputs.push_back({index, Edge::kControl});
  }
  return result;
}

std::vector<int> branch_labels(const Graph& graph) {
  std::map<Conditions, int> numbers;
  std::vector<const Conditions*> conditions(graph.size());
  std::vector<int> labels(graph.size());
  auto along = [&](Edge edge) {
    const GraphNode& source = graph.nodes[edge.node];
    Conditions result = *conditions[edge.node];
    if (edge.is_control()) return result;
    if (source.is(Trait::kSwitch)) {
      result.insert({source.op == "_SwitchN" ? Edge{edge.node} : source.inputs.at(1), edge.port});
    }
    return result;
  };
  for (int index : graph.sorted()) {
    const GraphNode& node = graph.nodes[index];
    Conditions own;
    std::vector<Conditions> sides;
    for (Edge input : node.inputs) {
      if (graph.is_back_edge(input)) continue;
      if (node.is(Trait::kMerge) && !input.is_control()) {
        sides.push_back(along(input));
      } else {
        own.merge(along(input));
      }
    }
    if (node.is(Trait::kMerge)) own.merge(merged(index, sides));
    // A loop that was entered is left.
    if (node.is(Trait::kExit) && graph.nodes[node.inputs.at(0).node].is(Trait::kSwitch)) {
      own.erase({graph.nodes[node.inputs[0].node].inputs.at(1), 0});
    }
    auto entry = numbers.try_emplace(std::move(own), static_cast<int>(numbers.size())).first;
    conditions[index] = &entry->first;
    labels[index] = entry->second;
  }
  return labels;
}

std::vector<int> loop_labels(const Graph& graph) {
  std::map<std::pair<int, std::string>, int> inner;
  std::vector<int> labels(graph.size()), outer{0};
  for (int index : graph.sorted()) {
    const GraphNode& node = graph.nodes[index];
    int& label = labels[index];
    auto input =
        std::ranges::find_if(node.inputs, [&](Edge in) { return !graph.is_back_edge(in); });
    if (input != node.inputs.end()) label = labels[input->node];
    if (node.is(Trait::kExit)) label = outer[label];
    if (!node.is(Trait::kEnter)) continue;
    auto [entry, is_new] = inner.try_emplace({label, node.attributes.text("frame_name")},
                                             static_cast<int>(outer.size()));
    if (is_new) outer.push_back(label);
    label = entry->second;
  }
  return labels;
}

}  // namespace tfdml
