#include "fusion/grouping/grouping.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "fusion/grouping/clusters.h"
#include "fusion/grouping/fusible.h"
#include "graph/control_flow.h"

namespace tfdml::fusion {
namespace {

// What a cluster stores stays in memory until all of it has run.
constexpr int kLargestCluster = 160;
// One that has a little to do with each of a model's weights may be larger.
constexpr int kLargestWideCluster = 4096;
// Weights that share a fused op wait for each other, and so do their gradients.
constexpr double kMostElementsSideBySide = 1 << 24;
// A value with more users, such as an optimizer's step size, would tie unrelated work together.
constexpr size_t kMostUsers = 8;

// A gradient makes its constants wait for an op, and then uses the two together. As the constants
// become part of the program, they must not keep that op from its user.
Graph past_constants(const Analysis& analysis) {
  Graph graph = analysis.with_loops;
  for (int index = 0; index < graph.size(); ++index) {
    if (analysis.parts[index].role == Role::kNone) continue;
    const GraphNode& node = analysis.graph.nodes[index];
    std::vector<Edge>& inputs = graph.nodes[index].inputs;
    inputs.clear();
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const std::vector<Edge>& awaited = graph.nodes[node.inputs[i].node].inputs;
      if (is_literal(graph, node, analysis.parts[index], i)) {
        inputs.insert(inputs.end(), awaited.begin(), awaited.end());
      } else {
        inputs.push_back(node.inputs[i]);
      }
    }
  }
  return graph;
}

class Grouping {
 public:
  explicit Grouping(const Analysis& analysis)
      : graph_(analysis.graph),
        parts_(analysis.parts),
        order_(analysis.order),
        users_(analysis.users),
        labels_(analysis.labels),
        clusters_(past_constants(analysis)) {
    for (int index = 0; index < graph_.size(); ++index) {
      const Part& part = parts_[index];
      traits_.push_back({part.reduces(), part.writes_variable(), part.role == Role::kPack,
                         part.is_elementwise() && step_of(node(index), part).divides_integers()});
    }
    for (int index : order_ | std::views::reverse) join_only_user(index);
    for (bool is_wide : {false, true}) {
      for (int index : order_) {
        if (traits_of(index).is_wide == is_wide) join_producers(index);
      }
    }
    for (int index : order_) join_read_after_update(index);
    for (int index : order_) join_read_before_update(index);
    join_side_by_side(loop_labels(graph_));
    for (int index : order_ | std::views::reverse) join_product(index);
  }

  std::vector<Group> groups() {
    std::vector<Group> result;
    std::map<int, size_t> by_cluster;
    for (int index : order_) {
      if (!is_fusible(index) && clusters_.size(index) == 1) continue;
      auto [entry, is_new] = by_cluster.try_emplace(clusters_.find(index), result.size());
      if (is_new) result.emplace_back();
      result[entry->second].members.push_back(index);
    }
    return result;
  }

 private:
  struct Traits {
    bool reduces, updates, is_wide, divides, multiplies = false;
  };

  const GraphNode& node(int index) const { return graph_.nodes[index]; }
  bool is_fusible(int index) const {
    return parts_[index].role != Role::kNone && !parts_[index].multiplies();
  }
  bool is_read(int index) const { return part_of(node(index).op).role == Role::kRead; }
  bool updates(int update, int read) const {
    return parts_[update].writes_variable() && node(update).inputs[0] == node(read).inputs[0];
  }
  const Traits& traits_of(int index) { return traits_[clusters_.find(index)]; }
  bool are_together(int a, int b) { return clusters_.find(a) == clusters_.find(b); }
  bool takes_value(int user, int index) const {
    return std::ranges::count(node(user).inputs, Edge{index, 0}) > 0;
  }

  bool feeds_one_cluster(int index) {
    const std::vector<int>& users = users_[index];
    return !users.empty() && std::ranges::all_of(users, [&](int user) {
      return is_fusible(user) && are_together(user, users[0]) &&
             !std::ranges::count(node(user).inputs, Edge{index, Edge::kControl});
    });
  }

  // Updates stay apart from the reductions that give their gradients. Those hold reads of the same
  // variables, which an update in place would have to copy. And none may follow a failed division.
  bool join(int a, int b, bool is_wide = false) {
    if (!is_fusible(a) || !is_fusible(b) || labels_[a] != labels_[b] ||
        node(a).device != node(b).device) {
      return false;
    }
    Traits first = traits_of(a), second = traits_of(b);
    Traits both{first.reduces || second.reduces, first.updates || second.updates,
                first.is_wide || second.is_wide || is_wide, first.divides || second.divides,
                first.multiplies || second.multiplies};
    if (((both.reduces || both.divides || both.multiplies) && both.updates) ||
        (first.multiplies && second.multiplies) || (both.multiplies && both.is_wide) ||
        clusters_.size(a) + clusters_.size(b) >
            (both.is_wide ? kLargestWideCluster : kLargestCluster)) {
      return false;
    }
    clusters_.try_merge(a, b);
    if (are_together(a, b)) traits_[clusters_.find(a)] = both;
    return are_together(a, b);
  }

  // Such as the cast of a bias. With its user it would take a dispatch; with its like it shares
  // one.
  bool is_small_and_of_variables(int index, int user) const {
    return parts_[index].is_elementwise() &&
           std::ranges::all_of(node(index).inputs,
                               [&](Edge input) { return is_read(input.node); }) &&
           estimated_elements(graph_, {index}) < estimated_elements(graph_, {user}) &&
           !parts_[user].writes_variable();
  }

  // Where its producers and its users cannot all be joined, a value that goes with its users is
  // never written out. Gradients have many such.
  void join_only_user(int index) {
    if (!is_read(index) && users_[index].size() <= kMostUsers && feeds_one_cluster(index) &&
        !is_small_and_of_variables(index, users_[index][0])) {
      join(index, users_[index][0]);
    }
  }

  void join_producers(int index) {
    if (parts_[index].writes_variable()) updates_.emplace(node(index).inputs[0], index);
    for (Edge input : node(index).inputs) {
      // A wide cluster runs last. Until then it would hold what a layer's reductions read.
      if (traits_of(index).is_wide && traits_of(input.node).reduces) continue;
      const Part& part = parts_[input.node];
      bool is_free = is_read(input.node) || is_small_and_of_variables(input.node, index) ||
                     (part.is_view() && !part.repeats() && clusters_.size(input.node) == 1);
      if (!input.is_control() && !is_free && users_[input.node].size() <= kMostUsers)
        join(input.node, index);
    }
  }

  // A read joins only a cluster that updates its variable. Elsewhere it costs nothing as it is.
  void join_read_after_update(int read) {
    if (!is_read(read) ||
        !std::ranges::all_of(users_[read], [&](int user) { return is_fusible(user); })) {
      return;
    }
    for (Edge input : node(read).inputs) {
      if (updates(input.node, read)) join(input.node, read);
    }
    if (clusters_.size(read) == 1) return;
    for (int user : users_[read]) join(read, user);
  }

  void join_read_before_update(int read) {
    if (!is_read(read) || clusters_.size(read) > 1) return;
    auto [first, last] = updates_.equal_range(node(read).inputs[0]);
    for (int update : std::ranges::subrange(first, last) | std::views::values) {
      auto is_inside = [&](int user) {
        return are_together(user, update) || !takes_value(user, read);
      };
      if (!users_[read].empty() && std::ranges::all_of(users_[read], is_inside)) join(read, update);
    }
  }

  // A cluster takes one product, the last that feeds it, in whose writer it then runs.
  void join_product(int index) {
    if (!parts_[index].multiplies()) return;
    for (int user : users_[index]) {
      Traits traits = traits_of(user);
      if (!is_fusible(user) || !takes_value(user, index) || traits.multiplies || traits.updates ||
          traits.is_wide || labels_[user] != labels_[index] ||
          node(user).device != node(index).device) {
        continue;
      }
      clusters_.try_merge(index, user);
      if (!are_together(index, user)) continue;
      traits.multiplies = true;
      traits_[clusters_.find(index)] = traits;
      return join_users(index, user);
    }
  }

  void join_users(int value, int member) {
    for (int user : users_[value]) {
      if ((are_together(member, user) || join(member, user)) && parts_[user].is_view())
        join_users(user, member);
    }
  }

  // Whether nothing but variables takes its results.
  bool only_updates(const Group& group) {
    int first = group.members[0];
    bool is_lone_assignment = group.members.size() == 1 && parts_[first].role == Role::kAssign;
    return traits_of(first).updates && !is_lone_assignment &&
           std::ranges::all_of(group.members, [&](int member) {
             return std::ranges::all_of(users_[member], [&](int user) {
               return are_together(user, member) || !takes_value(user, member);
             });
           });
  }

  // Whether it computes something from variables alone, as mixed precision's casts do.
  bool only_reads(const Group& group) {
    auto computes = [&](int member) {
      return parts_[member].is_elementwise() || parts_[member].reduces();
    };
    return !traits_of(group.members[0]).updates && std::ranges::any_of(group.members, computes) &&
           std::ranges::all_of(group.members, [&](int member) {
             return std::ranges::all_of(node(member).inputs, [&](Edge input) {
               return input.is_control() || is_read(input.node) || node(input.node).op == "Const" ||
                      are_together(input.node, member);
             });
           });
  }

  // The same little work on many weights takes fewer dispatches in one op.
  void join_side_by_side(const std::vector<int>& loops) {
    struct Open {
      int member = -1;
      double elements = 0;
    };
    std::map<std::tuple<bool, int, int, std::string>, Open> open;
    for (const Group& group : groups()) {
      bool is_sink = only_updates(group);
      if (!is_sink && !only_reads(group)) continue;
      int first = group.members[0];
      double elements = 0;
      for (int member : group.members) {
        Edge value = parts_[member].writes_variable() ? node(member).inputs[1] : Edge{member};
        elements = std::max(elements, estimated_elements(graph_, value));
      }
      Open& batch = open[{is_sink, labels_[first], loops[first], node(first).device}];
      batch.elements += elements;
      if (batch.member < 0 || batch.elements > kMostElementsSideBySide ||
          !join(batch.member, first, true)) {
        batch = {first, elements};
      }
    }
  }

  const Graph& graph_;
  const std::vector<Part>& parts_;
  const std::vector<int>& order_;
  const std::vector<std::vector<int>>& users_;
  const std::vector<int>& labels_;
  Clusters clusters_;
  std::vector<Traits> traits_;  // Of the cluster that each node stands for.
  std::multimap<Edge, int> updates_;
};

}  // namespace

std::vector<Group> form_groups(const Analysis& analysis) { return Grouping(analysis).groups(); }

}  // namespace tfdml::fusion
