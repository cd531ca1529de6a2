#include "tf/kernel/held_assignment.h"

#include "tf/kernel/own_ops.h"
#include "tf/layouts/raw_variables.h"

namespace tfdml {
namespace {

// The device can hold back a copy. TensorFlow then assigns the variable's value to itself.
bool try_assign_in_place(Context& context, const View& value) {
  std::optional<layouts::RawVariables> variable;
  try {
    variable.emplace(context, 1);
  } catch (const Error&) {
    return false;  // The assignment will make the variable, or say what is wrong.
  }
  if (!variable->is_initialised(0)) return false;
  View old = variable->to_read(0);
  if (old.shape != value.shape || old.dtype != value.dtype) return false;
  View target = variable->to_write(0);
  context.work.protect(target.region());
  copy(context.device, value, target);
  variable->set_output(0, 0);
  return true;
}

void value_to_assign(Context& context) {
  const View& value = context.given(1);
  if (is_device_address(value.address) && context.device.is_in_doubt(value.region())) {
    if (try_assign_in_place(context, value)) return;
    context.device.clear_doubt(value.region());
  }
  call(api::TF_SetOutput, context.handle, 0, context.input_tensor(1).get());
}

}  // namespace

void register_value_to_assign(const std::vector<TypeChoice>& choices) {
  define_op({kValueToAssign,
             {"variable: resource", "value: dtype"},
             {"output: dtype"},
             {"dtype: type"},
             true});
  static const auto& definition = *new OpDefinition{kValueToAssign, {}, {}, {}, true};
  const char* on_host[] = {"variable"};
  register_kernel(definition, value_to_assign, choices, on_host);
}

}  // namespace tfdml
