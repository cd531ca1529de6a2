#include "fusion/grouping/clusters.h"

#include <algorithm>
#include <numeric>

namespace tfdml::fusion {
namespace {

// Giving up here keeps the pass linear. So much lies only between a layer and its gradient.
constexpr size_t kLongestSearch = 2000;

}  // namespace

Clusters::Clusters(const Graph& graph)
    : parents_(graph.size()),
      sizes_(graph.size(), 1),
      ranks_(graph.size()),
      visits_(graph.size()),
      users_(graph.size()),
      sources_(graph.size()) {
  std::iota(parents_.begin(), parents_.end(), 0);
  int rank = 0;
  for (int node : graph.sorted()) {
    ranks_[node] = rank++;
    for (Edge input : graph.nodes[node].inputs) {
      if (graph.is_back_edge(input)) continue;
      users_[input.node].push_back(node);
      sources_[node].push_back(input.node);
    }
  }
}

int Clusters::find(int node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

bool Clusters::between(int from, int to, const Links& links, std::vector<int>& found) {
  auto [low, high] = std::minmax(ranks_[from], ranks_[to]);
  ++visit_;
  for (std::vector<int> stack{from}; !stack.empty();) {
    int current = stack.back();
    stack.pop_back();
    for (int link : links[current]) {
      int next = find(link);
      if (next == to && current != from) return false;
      if (ranks_[next] <= low || ranks_[next] >= high || visits_[next] == visit_) continue;
      if (found.size() == kLongestSearch) return false;
      visits_[next] = visit_;
      found.push_back(next);
      stack.push_back(next);
    }
  }
  return true;
}

void Clusters::try_merge(int first, int second) {
  int early = find(first), late = find(second);
  if (early == late) return;
  if (ranks_[early] > ranks_[late]) std::swap(early, late);
  std::vector<int> before, after;
  if (!between(early, late, users_, after)) return;
  // With nothing to keep behind it, the early one can simply wait.
  if (!after.empty() && !between(late, early, sources_, before)) return;

  // These share out the ranks that they had: `before` the lowest, and `after` the highest.
  std::vector<int> ranks{ranks_[early], ranks_[late]};
  for (std::vector<int>* side : {&before, &after}) {
    std::ranges::sort(*side, {}, [&](int node) { return ranks_[node]; });
    for (int node : *side) ranks.push_back(ranks_[node]);
  }
  std::ranges::sort(ranks);
  auto next = ranks.begin();
  for (int node : before) ranks_[node] = *next++;
  ranks_[early] = after.empty() ? ranks.back() : *next++;
  for (int node : after) ranks_[node] = *++next;

  parents_[late] = early;
  sizes_[early] += sizes_[late];
  for (Links* links : {&users_, &sources_}) {
    std::vector<int> absorbed = std::move((*links)[late]);
    if (absorbed.size() > (*links)[early].size()) absorbed.swap((*links)[early]);
    (*links)[early].insert((*links)[early].end(), absorbed.begin(), absorbed.end());
  }
}

}  // namespace tfdml::fusion
