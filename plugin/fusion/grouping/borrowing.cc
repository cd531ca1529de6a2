#include <algorithm>
#include <functional>
#include <map>

#include "fusion/grouping/fusible.h"
#include "fusion/grouping/grouping.h"
#include "fusion/program/min_cut.h"
#include "graph/mutable_memory.h"

namespace tfdml::fusion {
namespace {

// A value this many times smaller than those beside it costs little to keep, and a dispatch to
// repeat.
constexpr double kSmallerByFar = 4;

class Borrowing {
 public:
  Borrowing(const Analysis& analysis, std::vector<Group>& groups)
      : graph_(analysis.graph),
        parts_(analysis.parts),
        groups_(groups),
        group_of_(graph_.size(), -1),
        may_be_overwritten_(may_be_overwritten(graph_)) {
    for (int group = 0; group < std::ssize(groups); ++group) {
      for (int member : groups[group].members) group_of_[member] = group;
    }
    for (int index = 0; index < graph_.size(); ++index) {
      if (group_of_[index] < 0 || parts_[index].multiplies())
        std::ranges::for_each(graph_.nodes[index].inputs, [&](Edge input) { store(input); });
    }
    // The first users are those of the forward pass, and what they store the gradient can read.
    for (int index : analysis.order) {
      if (group_of_[index] >= 0 && groups[group_of_[index]].members.back() == index)
        serve(group_of_[index]);
    }
  }

 private:
  void store(Edge edge) {
    for (; stored_.insert(edge).second && !edge.is_control() && parts_[edge.node].is_view();) {
      edge = graph_.nodes[edge.node].inputs[0];
    }
  }

  void for_each_tensor(int index, auto action) const {
    const GraphNode& node = graph_.nodes[index];
    for (int i = 0; i < node.data_inputs(); ++i) {
      bool is_tensor =
          i != parts_[index].sizes_input() && !is_literal(graph_, node, parts_[index], i);
      if (is_tensor) action(node.inputs[i], input_dtype(node, parts_[index], i));
    }
  }

  void serve(int borrower) {
    Group& group = groups_[borrower];
    std::map<int, std::map<Edge, DType>> by_lender;
    already_read_.clear();
    for (int member : group.members) {
      if (parts_[member].multiplies()) continue;
      for_each_tensor(member, [&](Edge input, DType dtype) {
        int lender = group_of_[input.node];
        if (lender != borrower) by_lender[lender][input] = dtype;
        if (lender < 0) already_read_.insert(input);
      });
    }
    auto has = [&](const Group& some, auto test) {
      return std::ranges::any_of(some.members, [&](int member) { return test(parts_[member]); });
    };
    auto is_work = [](const Part& part) { return part.is_elementwise() || part.reduces(); };
    // An update must not come to hold a read of its own variable.
    bool may_borrow = has(group, is_work) && !has(group, std::mem_fn(&Part::writes_variable));
    for (const auto& [lender, wanted] : by_lender) {
      if (lender >= 0 && may_borrow && has(groups_[lender], is_work)) {
        borrow(group, lender, wanted);
      } else {
        for (const auto& [edge, dtype] : wanted) store(edge);
      }
    }
  }

  void borrow(Group& group, int lender, const std::map<Edge, DType>& wanted) {
    double largest = 0;
    for (int member : group.members)
      largest = std::max(largest, estimated_elements(graph_, {member}));
    for (const auto& [edge, dtype] : wanted)
      largest = std::max(largest, estimated_elements(graph_, edge));
    std::vector<Candidate> candidates;
    std::map<Edge, int> numbers;
    auto consider = [&](auto& self, Edge edge, DType dtype) -> int {
      auto [entry, is_new] = numbers.try_emplace(edge, static_cast<int>(candidates.size()));
      int number = entry->second;
      if (!is_new) return number;
      candidates.emplace_back();
      const Part& part = parts_[edge.node];
      double elements = estimated_elements(graph_, edge);
      bool is_lent = group_of_[edge.node] == lender;
      bool is_repeatable =
          is_lent && std::ranges::none_of(graph_.nodes[edge.node].inputs, [&](Edge in) {
            return !in.is_control() && may_be_overwritten_[in.node];
          });
      bool is_view = is_repeatable && part.is_view();
      Candidate candidate{.can_compute = is_view || (is_repeatable && part.is_elementwise() &&
                                                     elements * kSmallerByFar > largest)};
      double passes = already_read_.contains(edge) ? 0 : !is_lent || stored_.contains(edge) ? 1 : 2;
      if (!is_view)
        candidate.cost = passes * std::min(elements, 1e15) * static_cast<double>(size_of(dtype));
      if (candidate.can_compute) {
        for_each_tensor(edge.node, [&](Edge input, DType type) {
          candidate.operands.push_back(self(self, input, type));
        });
      }
      candidates[number] = std::move(candidate);
      return number;
    };
    std::vector<int> roots;
    for (const auto& [edge, dtype] : wanted) roots.push_back(consider(consider, edge, dtype));
    std::vector<bool> computed = choose_what_to_compute(candidates, roots);
    auto read = [&](Edge edge, DType) {
      if (computed[numbers.at(edge)]) return;
      store(edge);
      already_read_.insert(edge);
    };
    for (const auto& [edge, dtype] : wanted) read(edge, dtype);
    for (const auto& [edge, number] : numbers) {
      if (!computed[number]) continue;
      group.borrowed.insert(edge.node);
      groups_[lender].lends = true;
      for_each_tensor(edge.node, read);
    }
  }

  const Graph& graph_;
  const std::vector<Part>& parts_;
  std::vector<Group>& groups_;
  std::vector<int> group_of_;
  std::vector<bool> may_be_overwritten_;
  std::set<Edge> stored_, already_read_;
};

}  // namespace

void borrow_cheap_values(const Analysis& analysis, std::vector<Group>& groups) {
  Borrowing borrowing(analysis, groups);
}

}  // namespace tfdml::fusion
