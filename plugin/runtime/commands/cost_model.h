// Predicts how long commands take, so that batches can be kept short.
//
// A command states its work in rough units: a multiply-add, or a byte moved. Each kind of command
// has its own time per unit, which starts pessimistic and follows the device's timings.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace tfdml {

class CostModel {
 public:
  // What a batch holds: the work of each kind.
  using Mix = std::map<size_t, double>;

  CostModel(size_t kinds, double seconds_per_unit) : rates_(kinds, seconds_per_unit) {}

  double seconds(size_t kind, double work) const { return rates_[kind] * work; }
  void learn(const Mix& mix, double measured_seconds);

 private:
  std::vector<double> rates_;
};

}  // namespace tfdml
