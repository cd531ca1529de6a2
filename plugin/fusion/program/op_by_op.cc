#include "fusion/program/op_by_op.h"

#include <memory>

#include "fusion/program/shape_rules.h"
#include "primitives/elementwise/map.h"
#include "tf/kernel/kernels.h"

namespace tfdml::fusion {
namespace {

struct Result {
  View view;
  std::shared_ptr<Scratch> owner;  // Null for an input of the op.
};

Result owned(Scratch scratch) {
  auto owner = std::make_shared<Scratch>(std::move(scratch));
  return {*owner, owner};
}

Result constant_result(Device& device, const Step& step) {
  Scratch wide(device, total_dtype(step.dtype), {});
  uint64_t bits = bits_of_value(step.dtype, step.constant);
  device.memory.upload(wide.address, &bits, wide.bytes());
  return owned(converted(device, wide, step.dtype));
}

void update(Device& device, const Step& step, const View& variable, const View& value) {
  if (variable.shape != value.shape) {
    throw Error(ErrorCode::kInvalidArgument, "Cannot update variable with shape ",
                describe(variable.shape), " using a Tensor with shape ", describe(value.shape),
                ", shapes must be equal.");
  }
  if (step.role == Role::kAssign) return copy(device, value, variable);
  map(device, step.op == "AssignAddVariableOp" ? "AddV2" : "Sub", {variable, value}, variable);
}

Result run_node(Context& context, const Step& step, std::vector<Result> operands,
                const Dims& sizes) {
  Part part{step.role};
  if (part.is_view() && !part.repeats()) {
    try {
      operands[0].view =
          operands[0].view.reshape(viewed_shape(step, operands[0].view.shape, sizes));
      return operands[0];
    } catch (const Declined&) {
      // The CPU's kernel says what is wrong.
    }
  }
  std::vector<View> inputs;
  for (const Result& operand : operands) inputs.push_back(operand.view);
  StepOp op(step, std::move(inputs), sizes);
  return owned(run_part(context, step.op, step.attributes, op.inputs, step.dtype));
}

}  // namespace

StepOp::StepOp(const Step& step, std::vector<View> operands, const Dims& sizes)
    : inputs(std::move(operands)), sizes_(sizes.begin(), sizes.end()) {
  if (int at = Part{step.role}.sizes_input(); at >= 0) {
    inputs.insert(inputs.begin() + at, View::dense(reinterpret_cast<Address>(sizes_.data()),
                                                   DType::kInt32, {std::ssize(sizes)}));
  }
}

void run_op_by_op(Context& context, const Program& program, const Signature& signature,
                  std::span<const View> inputs) {
  Device& device = context.device;
  std::vector<int> uses(program.steps.size());
  for (int output : program.outputs) ++uses[output];
  for (const Step& step : program.steps) {
    for (int operand : step.operands) ++uses[operand];
  }
  std::vector<Result> results;
  for (const Step& step : program.steps) {
    std::vector<Result> operands;
    for (int operand : step.operands) {
      operands.push_back(--uses[operand] ? results[operand] : std::move(results[operand]));
    }
    Result& result = results.emplace_back();
    if (step.role == Role::kNone) {
      result = step.index < 0 ? constant_result(device, step)
                              : Result{inputs[program.variables + step.index]};
    } else if (step.role == Role::kRead) {
      result = owned(converted(device, inputs[signature.identities[step.index]], step.dtype));
    } else if (Part{step.role}.writes_variable()) {
      update(device, step, inputs[signature.identities[step.index]], operands[0].view);
    } else {
      const Dims& sizes = step.index < 0 ? step.sizes : signature.sizes.at(step.index);
      result = run_node(context, step, std::move(operands), sizes);
    }
  }
  for (int port = 0; port < std::ssize(program.outputs); ++port) {
    const View& value = results[program.outputs[port]].view;
    copy(device, value, context.output(port, value.shape));
  }
}

}  // namespace tfdml::fusion
