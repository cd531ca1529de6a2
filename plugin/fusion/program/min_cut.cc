#include "fusion/program/min_cut.h"

#include <algorithm>

namespace tfdml::fusion {
namespace {

// A step of the interpreter takes about as long as a card needs to move one byte an element.
constexpr int kMostRepeatedSteps = 24;

// Candidate i is the arc from vertex 2i to 2i + 1, and the flow runs from users to operands.
class FlowNetwork {
 public:
  FlowNetwork(const std::vector<Candidate>& candidates, const std::vector<int>& wanted)
      : source_(2 * static_cast<int>(candidates.size())), sink_(source_ + 1), leaving_(sink_ + 1) {
    for (int i = 0; i < std::ssize(candidates); ++i) {
      connect(2 * i, 2 * i + 1, candidates[i].cost);
      if (!candidates[i].can_compute) connect(2 * i + 1, sink_);
      for (int operand : candidates[i].operands) connect(2 * i + 1, 2 * operand);
    }
    for (int each : wanted) connect(source_, 2 * each);
  }

  // Whether the source still reaches each vertex once the flow is greatest (Edmonds and Karp).
  std::vector<bool> reached() {
    for (;;) {
      std::vector<int> by(leaving_.size()), queue{source_};
      std::vector<bool> seen(leaving_.size());
      seen[source_] = true;
      for (size_t next = 0; next < queue.size(); ++next) {
        for (int arc : leaving_[queue[next]]) {
          auto [to, room] = arcs_[arc];
          if (room <= 0 || seen[to]) continue;
          seen[to] = true;
          by[to] = arc;
          queue.push_back(to);
        }
      }
      if (!seen[sink_]) return seen;
      double flow = Candidate::kUnavailable;
      for (int at = sink_; at != source_; at = arcs_[by[at] ^ 1].to) {
        flow = std::min(flow, arcs_[by[at]].room);
      }
      for (int at = sink_; at != source_; at = arcs_[by[at] ^ 1].to) {
        arcs_[by[at]].room -= flow;
        arcs_[by[at] ^ 1].room += flow;
      }
    }
  }

 private:
  struct Arc {
    int to;
    double room;
  };

  void connect(int from, int to, double room = Candidate::kUnavailable) {
    leaving_[from].push_back(static_cast<int>(arcs_.size()));
    arcs_.push_back({to, room});
    leaving_[to].push_back(static_cast<int>(arcs_.size()));
    arcs_.push_back({from, 0});
  }

  int source_, sink_;
  std::vector<std::vector<int>> leaving_;
  std::vector<Arc> arcs_;
};

std::vector<bool> computed_while(const std::vector<Candidate>& candidates, std::vector<int> pending,
                                 auto should_compute) {
  std::vector<bool> computed(candidates.size());
  while (!pending.empty()) {
    int next = pending.back();
    pending.pop_back();
    if (computed[next] || !should_compute(next)) continue;
    computed[next] = true;
    pending.insert(pending.end(), candidates[next].operands.begin(),
                   candidates[next].operands.end());
  }
  return computed;
}

}  // namespace

std::vector<bool> choose_what_to_compute(const std::vector<Candidate>& candidates,
                                         const std::vector<int>& wanted) {
  auto is_unavailable = [&](int i) { return candidates[i].cost == Candidate::kUnavailable; };
  std::vector<bool> reached = FlowNetwork(candidates, wanted).reached();
  std::vector<bool> computed =
      computed_while(candidates, wanted, [&](int i) -> bool { return reached[2 * i + 1]; });
  int repeated = 0;
  for (int i = 0; i < std::ssize(candidates); ++i) repeated += computed[i] && !is_unavailable(i);
  return repeated <= kMostRepeatedSteps ? computed
                                        : computed_while(candidates, wanted, is_unavailable);
}

}  // namespace tfdml::fusion
