// Connectionist temporal classification (Graves and others, 2006).
#pragma once

#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct CtcExample {
  Dims labels;
  int64_t steps;  // With none, its loss and gradient are zero.
};

struct CtcProblem {
  std::vector<CtcExample> examples;
  int64_t blank;
  bool merges_repeats;
};

// `logits` and `gradient` are dense float32 [steps, batch, classes], and `loss` is [batch].
void ctc_loss(Device& device, const CtcProblem& problem, const View& logits, const View& loss,
              const View& gradient);

}  // namespace tfdml
