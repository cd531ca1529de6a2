#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "fusion/clusters.h"
#include "fusion/passes.h"
#include "fusion/translation.h"
#include "graph/control_flow.h"

namespace tfdml::fusion {
namespace {

constexpr int kLargestCluster = 160;
// A value with more users, such as an optimizer's step size, would tie unrelated work together.
constexpr size_t kMostUsers = 8;

// A gradient makes its constants wait for an op, and then uses the two together. As the constants
// become part of the program, they must not keep that op from its user.
Graph past_constants(Graph graph) {
  for (GraphNode& node : graph.nodes) {
    if (!is_fusible(node)) continue;
    for (Edge input : std::exchange(node.inputs, {})) {
      const GraphNode& source = graph.nodes[input.node];
      if (input.is_control() || !scalar_constant(source)) {
        node.inputs.push_back(input);
      } else {
        node.inputs.insert(node.inputs.end(), source.inputs.begin(), source.inputs.end());
      }
    }
  }
  return graph;
}

struct Group {
  std::vector<int> members;  // Producers first.
  std::set<int> repetitions;
};

// Decides which nodes go together.
class Grouping {
 public:
  Grouping(const Graph& graph, const Graph& with_loops)
      : graph_(graph),
        order_(with_loops.sorted()),
        users_(graph.users()),
        labels_(branch_labels(with_loops)),
        clusters_(past_constants(with_loops)) {
    for (const GraphNode& node : graph.nodes) fusible_.push_back(is_fusible(node));
    for (int index : order_ | std::views::reverse) join_only_user(index);
    for (int index : order_) join_producers(index);
    for (int index : order_) join_read_after_update(index);
    for (int index : order_) join_read_before_update(index);
  }

  std::vector<Group> groups() {
    std::map<int, Group> by_cluster;
    for (int index : order_) {
      if (fusible_[index]) by_cluster[clusters_.find(index)].members.push_back(index);
      // It is not merged, so that what computes its input stays outside.
      if (is_repetition(node(index)) && feeds_one_cluster(index) &&
          node(index).device == node(users_[index][0]).device) {
        by_cluster[clusters_.find(users_[index][0])].repetitions.insert(index);
      }
    }
    std::vector<Group> result;
    for (Group& group : by_cluster | std::views::values) {
      if (group.members.size() + group.repetitions.size() > 1) result.push_back(std::move(group));
    }
    return result;
  }

 private:
  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  bool updates(int update, int read) const {
    return fusible_[update] && is_update(node(update)) &&
           node(update).inputs[0] == node(read).inputs[0];
  }

  bool feeds_one_cluster(int index) {
    const std::vector<int>& users = users_[index];
    return !users.empty() && std::ranges::all_of(users, [&](int user) {
      return fusible_[user] && clusters_.find(user) == clusters_.find(users[0]) &&
             !std::ranges::count(node(user).inputs, Edge{index, Edge::kControl});
    });
  }

  void join(int a, int b) {
    if (fusible_[a] && fusible_[b] && labels_[a] == labels_[b] &&
        node(a).device == node(b).device &&
        clusters_.size(a) + clusters_.size(b) <= kLargestCluster) {
      clusters_.try_merge(a, b);
    }
  }

  // Where its producers and its users cannot all be joined, a value that goes with its users is
  // never written out. Gradients have many such.
  void join_only_user(int index) {
    if (!is_read(node(index)) && users_[index].size() <= kMostUsers && feeds_one_cluster(index)) {
      join(index, users_[index][0]);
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
  std::vector<Group> groups = Grouping(graph, with_loop_edges(graph)).groups();
  std::vector<std::vector<int>> users = graph.users();
  std::map<int, Edge> successors;
  for (const Group& group : groups) {
    const std::vector<int>& members = group.members;
    Translation translation(graph, group.repetitions);
    for (int repetition : group.repetitions) successors[repetition] = {graph.size(), 0};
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
