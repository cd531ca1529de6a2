// Dense optimizer steps, whose formulas are in tools/op_table/optimizers.py.
#include "ops/kernel.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {
namespace {

// The hyperparameters stay on the device, where schedules compute them.
void step(Context& context, bool checked) {
  const OpDefinition& op = context.node.definition;
  int count = count_variables(op);
  Variables variables(context, count, VariableUse::kWhole);
  std::vector<View> inputs;
  for (int i = 0; i < context.input_count(); ++i) {
    const View& input = inputs.emplace_back(i < count ? variables[i] : context.input(i));
    bool is_scalar = i >= count && op.inputs[i].name != "grad" && op.inputs[i].name != "delta";
    require(input.shape == (is_scalar ? Dims{} : variables[0].shape));
    require(input.dtype == context.attributes.dtype("T"));
  }
  const Attributes& attributes = context.attributes;
  MapOptions options{{int32_t{attributes.flag("use_nesterov") || attributes.flag("update_slots") ||
                              attributes.flag("multiply_linear_by_lr")}}};
  if (checked) options.fault = context.fault();
  map(context.device, op.name.substr(op.name.find("Apply")), variables[0].dtype, inputs,
      {inputs.begin(), inputs.begin() + count}, options);
}

}  // namespace

void apply_step(Context& context) { step(context, false); }
void apply_checked_step(Context& context) { step(context, true); }

}  // namespace tfdml::ops
