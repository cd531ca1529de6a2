#pragma once

#include <string_view>
#include <vector>

#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct SparseStep {
  std::string_view formula;          // Of tools/op_table/optimizers.py.
  std::vector<View> variables = {};  // Dense, as [rows, width].
  std::vector<View> arguments =
      {};  // The formula's other inputs: scalars, and the gradient's rows.
  bool option = false;
  Fault fault = kNoFault;
};

// Applies the formula to the rows that locate() gave, once for each time a row is named, in order.
void sparse_step(Device& device, const SparseStep& step, const View& rows);

}  // namespace tfdml
