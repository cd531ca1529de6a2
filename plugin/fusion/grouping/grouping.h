// Decides which nodes of a graph go into one fused op.
#pragma once

#include <set>
#include <vector>

#include "fusion/program/roles.h"
#include "graph/graph.h"

namespace tfdml::fusion {

struct Group {
  std::vector<int> members;  // Producers first.
  std::set<int> borrowed;    // Members of other groups, which this one computes again.
  bool lends = false;
};

// A graph, and what all the steps of fusing it look up.
struct Analysis {
  explicit Analysis(const Graph& graph);

  const Graph& graph;
  std::vector<Part> parts;
  std::vector<int> order, labels;
  std::vector<std::vector<int>> users;
  Graph with_loops;
};

// Every fusible node is a member of one, but for a product that has joined none.
std::vector<Group> form_groups(const Analysis& analysis);

// A gradient uses many values of the forward pass. Where it moves fewer bytes so, a group computes
// them again from those that are in memory anyway.
void borrow_cheap_values(const Analysis& analysis, std::vector<Group>& groups);

}  // namespace tfdml::fusion
