// Assignments to the whole of a resource variable.
#include "ops/kernel.h"
#include "tf/variables.h"

namespace tfdml::ops {

void assign_variable(Context& context) {
  call(api::TF_AssignVariable, context.handle, 0, 1, context.attributes.flag("validate_shape"),
       copy_tensor);
}

void update_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kWhole);
  const View &variable = variables[0], &value = context.input(1);
  require(variable.shape == value.shape && variable.dtype == value.dtype);
  map(context.device, context.op(), {variable, value}, variable);
}

}  // namespace tfdml::ops
