// Merges the nodes of a graph into clusters, without ever making a cycle among them.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace tfdml::fusion {

// Keeps a topological order up to date (Pearce and Kelly, 2006), which bounds each search.
class Clusters {
 public:
  explicit Clusters(const Graph& graph);

  // The node that stands for the cluster.
  int find(int node);
  int size(int node) { return sizes_[find(node)]; }
  // Refuses, if a path from one to the other leads through a third, or if they lie far apart.
  void try_merge(int first, int second);

 private:
  using Links = std::vector<std::vector<int>>;
  // The clusters that `from` leads to and that lie between it and `to`. False if one leads to `to`.
  bool between(int from, int to, const Links& links, std::vector<int>& found);

  std::vector<int> parents_, sizes_, ranks_, visits_;
  Links users_, sources_;
  int visit_ = 0;
};

}  // namespace tfdml::fusion
