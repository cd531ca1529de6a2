#include "runtime/commands/cost_model.h"

#include <algorithm>
#include <cmath>

namespace tfdml {

void CostModel::learn(const Mix& mix, double measured_seconds) {
  double predicted = 0;
  for (auto [kind, work] : mix) predicted += seconds(kind, work);
  if (predicted <= 0 || measured_seconds <= 0) return;
  // One batch may mislead: it may have shared the GPU, or waited for a shader to compile.
  double surprise = std::clamp(measured_seconds / predicted, 0.25, 8.0);
  // Only the total is measured, so each kind takes the blame in proportion to its share.
  for (auto [kind, work] : mix) rates_[kind] *= std::pow(surprise, seconds(kind, work) / predicted);
}

}  // namespace tfdml
