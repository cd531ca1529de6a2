// The pass that puts a fused op in the place of each group of nodes.
#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "fusion/grouping/fusible.h"
#include "fusion/grouping/grouping.h"
#include "fusion/grouping/translation.h"
#include "fusion/passes.h"
#include "graph/control_flow.h"
#include "graph/static_shapes.h"
#include "runtime/platform.h"

namespace tfdml::fusion {
namespace {

bool is_worth_fusing(const Group& group, const std::vector<Part>& parts) {
  auto count = [&](auto test) {
    return std::ranges::count_if(group.members, [&](int member) { return test(parts[member]); });
  };
  auto work = count([](const Part& part) { return !part.is_view(); });
  return group.lends || !group.borrowed.empty() ||
         (work > 0 && work + count(std::mem_fn(&Part::repeats)) > 1);
}

// The constants that are now part of a program.
void remove_unused_constants(Graph& graph) {
  std::vector<std::vector<int>> users = graph.users();
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    if (node.op == "Const" && users[index].empty() && !node.is_fetched && !node.must_run) {
      graph.retire(index, index);
    }
  }
}

}  // namespace

Analysis::Analysis(const Graph& given)
    : graph(given),
      parts(parts_of(given)),
      users(given.users()),
      with_loops(with_loop_edges(given)) {
  order = with_loops.sorted();
  labels = branch_labels(with_loops);
}

void fuse_programs(Graph& graph) {
  std::vector<Device*> devices = Platform::get().open_devices();
  if (std::ranges::any_of(devices, [](Device* each) { return !each->features().generates; }))
    return;
  Analysis analysis(graph);
  const std::vector<Part>& parts = analysis.parts;
  std::vector<Group> groups = form_groups(analysis);
  borrow_cheap_values(analysis, groups);
  std::erase_if(groups, [&](const Group& group) { return !is_worth_fusing(group, parts); });

  std::vector<int> position(graph.size()), group_of(graph.size(), -1);
  for (int at = 0; at < graph.size(); ++at) position[analysis.order[at]] = at;
  std::vector<Translation> translations;
  std::set<Edge> wanted;
  for (const Group& group : groups) {
    for (int member : group.members) group_of[member] = static_cast<int>(translations.size());
    std::vector<int> nodes = group.members;
    nodes.insert(nodes.end(), group.borrowed.begin(), group.borrowed.end());
    std::ranges::sort(nodes, {},
                      [&](int node) { return parts[node].multiplies() ? -1 : position[node]; });
    Translation& translation = translations.emplace_back(graph);
    for (int node : nodes) translation.add(node, parts[node]);
    wanted.insert(translation.inputs().begin(), translation.inputs().end());
  }
  auto keep = [&](int index) {
    group_of[index] = -1;
    wanted.insert(graph.nodes[index].inputs.begin(), graph.nodes[index].inputs.end());
  };
  for (int index = 0; index < graph.size(); ++index) {
    if (group_of[index] < 0) keep(index);
  }

  // A view that is wanted outside stays there too, so that one output can serve in several shapes.
  int first_fused = graph.size();
  std::map<int, Edge> successors;
  for (int index : analysis.order | std::views::reverse) {
    int group = group_of[index];
    bool escapes = wanted.contains({index, 0});
    if (group < 0) continue;
    if (escapes && parts[index].is_view()) {
      keep(index);
    } else {
      successors[index] = {first_fused + group,
                           escapes ? translations[group].add_output(index) : 0};
    }
  }
  for (size_t group = 0; group < groups.size(); ++group) {
    GraphNode fused = translations[group].fused_node(graph.nodes[groups[group].members.back()]);
    for (Device* device : devices) translations[group].rehearse(*device, fused);
    graph.add(std::move(fused));
  }
  for (auto [member, successor] : successors) graph.retire(member, successor.node);
  for (int index = 0; index < graph.size(); ++index) {
    std::vector<Edge>& inputs = graph.nodes[index].inputs;
    for (Edge& input : inputs) {
      auto found = successors.find(input.node);
      if (found == successors.end()) continue;
      input = {found->second.node, input.is_control() ? Edge::kControl : found->second.port};
    }
    std::erase(inputs, Edge{index, Edge::kControl});
  }
  remove_unused_constants(graph);
}

}  // namespace tfdml::fusion
