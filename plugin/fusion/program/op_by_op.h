#pragma once

#include "fusion/program/values.h"
#include "tf/kernel/context.h"

namespace tfdml::fusion {

// The inputs of a step's own op: its operands, with its sizes among them in host memory.
class StepOp {
 public:
  StepOp(const Step& step, std::vector<View> operands, const Dims& sizes);
  StepOp(const StepOp&) = delete;

  std::vector<View> inputs;

 private:
  std::vector<int32_t> sizes_;
};

// Runs a program as the graph would have without fusion, for inputs that it cannot be planned for.
// So it gives what each op's kernel gives, or the CPU's result or error where that declines.
void run_op_by_op(Context& context, const Program& program, const Signature& signature,
                  std::span<const View> inputs);

}  // namespace tfdml::fusion
