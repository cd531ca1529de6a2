// Assignments to the whole of a variable.
#include "ops/kernel.h"
#include "tf/kernel/variables.h"

namespace tfdml::api {
TFDML_IMPORT(TF_AssignRefVariable, void(Call, int, int, int, bool, bool, CopyTensor, TF_Status*));
}

namespace tfdml::ops {

void assign_reference(Context& context) {
  call(api::TF_AssignRefVariable, context.handle, 0, 0, 1, context.attributes.flag("use_locking"),
       context.attributes.flag("validate_shape"), copy_tensor);
}

void select_reference(Context& context) {
  int64_t index = context.rank(0) == 0 ? context.integer(0) : -1;
  if (index < 0 || index >= context.input_count() - 1) {
    throw Error(ErrorCode::kInvalidArgument, "the index must be a scalar in [0, ",
                context.input_count() - 1, ")");
  }
  return_reference(context, static_cast<int>(index) + 1);
}

void assign_variable(Context& context) { replace_value(context); }

void update_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kWhole);
  const View &variable = variables[0], &value = context.input(1);
  require(variable.shape == value.shape && variable.dtype == value.dtype);
  const char* formula = context.op().starts_with("AssignAdd") ? "AddV2" : "Sub";
  map(context.device, formula, {variable, value}, variable);
}

}  // namespace tfdml::ops
