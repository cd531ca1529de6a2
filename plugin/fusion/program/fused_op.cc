// The op that fused nodes become, and its kernel.
#include "fusion/program/fused_op.h"

#include <algorithm>
#include <map>
#include <memory>

#include "fusion/program/op_by_op.h"
#include "fusion/program/program_bounds.h"
#include "fusion/program/value_memory.h"
#include "primitives/products/epilogue.h"
#include "runtime/commands/plan.h"
#include "runtime/commands/trace.h"
#include "runtime/rehearsal.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/own_ops.h"
#include "tf/kernel/replay.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
void fused_program(Context& context);
}

namespace tfdml::fusion {
namespace {

// One call of the op, in generated kernels.
class ProgramRun {
 public:
  ProgramRun(Context& context, const Program& program, const Signature& signature,
             const std::vector<View>& inputs)
      : context_(context), program_(program), signature_(signature), inputs_(inputs) {}

  // If it declines, or memory runs out, no variable has changed.
  void run() {
    require(context_.device.features().generates);
    if (const Step* step = program_.product()) {
      multiply(*step);
    } else {
      plan();
    }
    sweep(context_.device, std::move(sweeps_), fault_);
    for (auto [value, variable] : schedule_.late_variables) {
      copy(context_.device, (*memory_)[value].flat(), inputs_[variable].flat());
    }
  }

 private:
  void plan() {
    schedule_ = make_schedule(program_, signature_);
    if (std::ranges::any_of(schedule_.values, &Value::is_checked)) {
      fault_ = context_.fault(kDivisionByZero);
    }
    memory_.emplace(context_, schedule_, inputs_);
    for (const Schedule::Pass& pass : schedule_.passes) sweeps_.push_back(memory_->sweep_of(pass));
  }

  // The product's own kernel works out its shape. Only then can what follows be planned.
  void multiply(const Step& step) {
    std::vector<View> operands;
    for (int operand : step.operands) {
      operands.push_back(inputs_[program_.variables + program_.steps[operand].index]);
    }
    StepOp op(step, std::move(operands),
              step.index < 0 ? step.sizes : signature_.sizes[step.index]);
    Node node(op_definitions().at(step.op), find_kernel(step.op, step.attributes), step.attributes);
    Context part(context_, node, op.inputs, {step.dtype});
    std::optional<Epilogue> epilogue;
    part.place_output = [&](int, const Dims& shape, auto) {
      signature_.product = shape;
      plan();
      auto writer = sweeps_.begin() + schedule_.writer;
      sweep(context_.device, {sweeps_.begin(), writer}, fault_);
      epilogue = {memory_->room_for_product(step.dtype, shape), std::move(*writer), fault_};
      sweeps_.erase(sweeps_.begin(), writer + 1);
      part.epilogue = &*epilogue;
      return epilogue->result;
    };
    trace::Scope scope(step.name, step.op, context_.device.ordinal());
    node.kernel(part);
    apply(context_.device, part.take_epilogue());
  }

  Context& context_;
  const Program& program_;
  Signature signature_;
  const std::vector<View>& inputs_;
  Schedule schedule_;
  std::optional<ValueMemory> memory_;
  std::vector<Sweep> sweeps_;
  Fault fault_ = kNoFault;
};

// For each variable, the last that is the same one, as fetching it again may have moved it.
std::vector<int> identities_of(Context& context, std::span<const View> variables) {
  std::vector<int> identities(variables.size());
  std::map<Address, int> by_handle, by_value;
  for (auto i = static_cast<int>(variables.size()); i-- > 0;) {
    int same = by_handle.try_emplace(context.given(i).address, i).first->second;
    if (same == i && !variables[i].empty()) {
      same = by_value.try_emplace(variables[i].address, i).first->second;
    }
    identities[i] = same == i ? i : identities[same];
  }
  return identities;
}

bool are_distinct(Context& context, std::span<const View> variables) {
  thread_local std::vector<Address> addresses;
  addresses.clear();
  for (int i = 0; std::ssize(variables) > 1 && i < std::ssize(variables); ++i) {
    addresses.push_back(variables[i].address);
    if (!context.is_played) addresses.push_back(context.given(i).address);
  }
  std::ranges::sort(addresses);
  return std::ranges::adjacent_find(addresses) == addresses.end();
}

const Program& program_of(Context& context) {
  return context.node.state([&] { return Program::decode(context.attributes.text("program")); });
}

void run_program(Context& context, std::span<const View> variables, std::vector<int> checked) {
  const Program& program = program_of(context);
  int first_sizes = context.input_count() - program.sizes;
  std::vector<View> inputs(variables.begin(), variables.end());
  for (int i = program.variables; i < first_sizes; ++i) inputs.push_back(context.input(i));
  Signature signature{.identities = identities_of(context, variables),
                      .checked = std::move(checked)};
  for (const View& input : inputs) signature.shapes.push_back(input.shape);
  for (int i = first_sizes; i < context.input_count(); ++i) {
    signature.sizes.push_back(context.integers(i));
  }
  try {
    ProgramRun(context, program, signature, inputs).run();
  } catch (const Declined&) {
    run_op_by_op(context, program, signature, inputs);
  }
}

// On a context whose first inputs are the variables' values.
void plan_program(Context& context) {
  std::vector<View> variables;
  for (int i = 0; i < program_of(context).variables; ++i) variables.push_back(context.given(i));
  run_program(context, variables, {});
}

}  // namespace

void rehearse_fused_op(Device& device, Attributes attributes, std::vector<View> inputs) {
  rehearse(device, [=, &device]() mutable {
    for (View& input : inputs) input.address = Plan::current()->new_slot();
    Node node(op_definitions().at(kFusedOp), plan_program, attributes);
    std::vector<DType> outputs;
    for (int64_t dtype : attributes.integers("Tout")) outputs.push_back(static_cast<DType>(dtype));
    Context context(device, node, inputs, outputs);
    node.kernel(context);
  });
}

}  // namespace tfdml::fusion

void tfdml::ops::fused_program(Context& context) {
  using namespace fusion;
  const Program& program = program_of(context);
  std::optional<Variables> locked;
  if (program.variables > 0) locked.emplace(context, program.variables, VariableUse::kWhole);
  std::span<const View> variables = locked ? locked->all() : std::span<const View>();
  for (const Step& step : program.steps) {
    if (!step.is_of_variable()) continue;
    context.check(variables[step.index].dtype == step.dtype,
                  "a variable's dtype is not what its handle says");
  }
  ProgramBounds bounds(context, program);
  std::vector<int> checked = bounds.unsafe_divisions();
  if (!checked.empty() || !are_distinct(context, variables) ||
      !try_to_replay(context, variables, plan_program)) {
    run_program(context, variables, std::move(checked));
  }
  bounds.note_for_outputs();
}
