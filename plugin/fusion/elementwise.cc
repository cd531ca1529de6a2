#include <algorithm>
#include <map>
#include <ranges>

#include "fusion/clusters.h"
#include "fusion/control_flow.h"
#include "fusion/passes.h"
#include "fusion/translation.h"

namespace tfdml::fusion {
namespace {

constexpr int kLargestCluster = 160;
// A value with more users, such as an optimizer's step size, would tie unrelated work together.
constexpr size_t kMostUsers = 8;

// Decides which nodes go together.
class Grouping {
 public:
  Grouping(const Graph& graph, const Graph& with_loops)
      : graph_(graph),
        order_(with_loops.sorted()),
        users_(graph.users()),
        labels_(branch_labels(with_loops)),
        clusters_(with_loops) {
    for (const GraphNode& node : graph.nodes) fusible_.push_back(is_fusible(node));
    for (int index : order_) join_producers(index);
    for (int index : order_) join_read_after_update(index);
    for (int index : order_) join_read_before_update(index);
  }

  // Each with producers first.
  std::vector<std::vector<int>> groups() {
    std::map<int, std::vector<int>> members;
    for (int index : order_) {
      if (clusters_.size(index) > 1) members[clusters_.find(index)].push_back(index);
    }
    std::vector<std::vector<int>> result;
    for (auto& entry : members) result.push_back(std::move(entry.second));
    return result;
  }

 private:
  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  bool updates(int update, int read) const {
    return fusible_[update] && is_update(node(update)) &&
           node(update).inputs[0] == node(read).inputs[0];
  }

  void join(int a, int b) {
    if (fusible_[a] && fusible_[b] && labels_[a] == labels_[b] &&
        node(a).device == node(b).device &&
        clusters_.size(a) + clusters_.size(b) <= kLargestCluster) {
      clusters_.try_merge(a, b);
    }
  }

  void join_producers(int index) {
    if (fusible_[index] && is_update(node(index))) updates_.emplace(node(index).inputs[0], index);
    for (Edge input : node(index).inputs) {
      bool is_value = !input.is_control() && !is_read(node(input.node));
      if (is_value && users_[input.node].size() <= kMostUsers) join(input.node, index);
    }
  }

  // A read joins only a cluster that updates its variable. Elsewhere it costs nothing as it is.
  void join_read_after_update(int read) {
    if (!is_read(node(read)) ||
        !std::ranges::all_of(users_[read], [&](int user) { return fusible_[user]; })) {
      return;
    }
    for (Edge input : node(read).inputs) {
      if (updates(input.node, read)) join(input.node, read);
    }
    if (clusters_.size(read) == 1) return;
    for (int user : users_[read]) join(read, user);
  }

  void join_read_before_update(int read) {
    if (!is_read(node(read)) || clusters_.size(read) > 1) return;
    auto [first, last] = updates_.equal_range(node(read).inputs[0]);
    for (int update : std::ranges::subrange(first, last) | std::views::values) {
      auto is_inside = [&](int user) { return clusters_.find(user) == clusters_.find(update); };
      if (!users_[read].empty() && std::ranges::all_of(users_[read], is_inside)) join(read, update);
    }
  }

  const Graph& graph_;
  std::vector<int> order_;
  std::vector<std::vector<int>> users_;
  std::vector<int> labels_;
  Clusters clusters_;
  std::vector<bool> fusible_;
  std::multimap<Edge, int> updates_;
};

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

void fuse_elementwise(Graph& graph) {
  std::vector<std::vector<int>> groups = Grouping(graph, with_loop_edges(graph)).groups();
  std::vector<std::vector<int>> users = graph.users();
  std::map<int, Edge> successors;
  for (const std::vector<int>& members : groups) {
    Translation translation(graph);
    for (int member : members) translation.add(member);
    for (int member : members) {
      bool escapes = std::ranges::any_of(users[member], [&](int user) {
        return !std::ranges::count(members, user) &&
               std::ranges::count(graph.nodes[user].inputs, Edge{member, 0});
      });
      successors[member] = {graph.size(), escapes ? translation.output_port(member) : 0};
    }
    graph.add(translation.fused_node(graph.nodes[members.back()]));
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
