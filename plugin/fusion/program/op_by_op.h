#pragma once

#include "fusion/program/values.h"
#include "tf/kernel/context.h"

namespace tfdml::fusion {

// Runs a program as the graph would have without fusion, for inputs that it cannot be planned for.
// So it gives what each op's kernel gives, or the CPU's result or error where that declines.
void run_op_by_op(Context& context, const Program& program, const Signature& signature,
                  std::span<const View> inputs);

}  // namespace tfdml::fusion
