#include "graph/control_flow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/error.h"

namespace tfdml {
namespace {

bool is_switch(const GraphNode& node) { return node.op == "Switch" || node.op == "RefSwitch"; }
bool is_merge(const GraphNode& node) { return node.op == "Merge" || node.op == "RefMerge"; }
bool is_enter(const GraphNode& node) { return node.op == "Enter" || node.op == "RefEnter"; }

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
    if (!is_switch(node) || graph.nodes[node.inputs.at(1).node].op != "LoopCond") continue;
    const GraphNode& merge = graph.nodes[node.inputs[0].node];
    for (Edge input : merge.inputs) {
      const GraphNode& enter = graph.nodes[input.node];
      if (is_merge(merge) && is_enter(enter)) {
        condition_of[enter.attributes.text("frame_name")] = node.inputs[1].node;
      }
    }
  }
  Graph result = graph;
  for (int index = 0; index < graph.size(); ++index) {
    if (!is_enter(graph.nodes[index])) continue;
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
    if (is_switch(source) || source.op == "_SwitchN") {
      result.insert({is_switch(source) ? source.inputs.at(1) : Edge{edge.node}, edge.port});
    }
    return result;
  };
  for (int index : graph.sorted()) {
    const GraphNode& node = graph.nodes[index];
    Conditions own;
    std::vector<Conditions> sides;
    for (Edge input : node.inputs) {
      if (graph.is_back_edge(input)) continue;
      if (is_merge(node) && !input.is_control()) {
        sides.push_back(along(input));
      } else {
        own.merge(along(input));
      }
    }
    if (is_merge(node)) own.merge(merged(index, sides));
    // A loop that was entered is left.
    if (node.op == "Exit" && is_switch(graph.nodes[node.inputs.at(0).node])) {
      own.erase({graph.nodes[node.inputs[0].node].inputs.at(1), 0});
    }
    auto entry = numbers.try_emplace(std::move(own), static_cast<int>(numbers.size())).first;
    conditions[index] = &entry->first;
    labels[index] = entry->second;
  }
  return labels;
}

}  // namespace tfdml
