#pragma once

#include "primitives/reductions/team_parameters.h"
#include "primitives/view.h"
#include "runtime/device.h"

namespace tfdml {

struct ScanOptions {
  bool exclusive = false;
  bool reverse = false;
};

// Running totals along `axis`, kept in the accumulator's type. The views are dense, of one shape
// and dtype, and may be the same.
void scan(Device& device, Scanner scanner, const View& input, int axis, const View& output,
          const ScanOptions& options = {});

}  // namespace tfdml
