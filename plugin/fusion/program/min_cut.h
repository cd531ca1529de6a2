// Chooses between reading a value from memory and computing it again.
#pragma once

#include <limits>
#include <vector>

namespace tfdml::fusion {

struct Candidate {
  static constexpr double kUnavailable = std::numeric_limits<double>::infinity();

  double cost = kUnavailable;  // Of reading it, and of writing it first if nothing else does.
  bool can_compute = true;
  std::vector<int> operands;
};

// Which candidates to compute so as to have the `wanted` ones, if their other operands are read. It
// is the minimum cut, as near to the wanted as can be, unless that would repeat too much work.
std::vector<bool> choose_what_to_compute(const std::vector<Candidate>& candidates,
                                         const std::vector<int>& wanted);

}  // namespace tfdml::fusion
