// An update of a variable that happens only if conditions on the device hold.
#include "ops/kernel.h"
#include "tf/kernel/variables.h"

namespace tfdml::ops {

void update_if(Context& context) {
  Device& device = context.device;
  Variables variables(context, 1, VariableUse::kWhole);
  const View &old = variables[0], &value = context.input(1);
  context.check(old.shape == value.shape && old.dtype == value.dtype,
                "the variable's shape or dtype is not what its handle says");
  const std::string& update = context.attributes.text("update");
  Scratch next(device, old.dtype, old.shape);
  bool assigns = update == "AssignVariableOp";
  if (!assigns) map(device, update == "AssignAddVariableOp" ? "AddV2" : "Sub", {old, value}, next);
  int condition = 2;
  for (int64_t when : context.attributes.integers("when")) {
    const View& updated = assigns && condition == 2 ? value : next;
    where(device, context.input(condition++), when ? updated : old, when ? old : updated, next);
  }
  copy(device, next, old);
}

}  // namespace tfdml::ops
