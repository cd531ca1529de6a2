#include "rewrites/update_if.h"

#include "primitives/elementwise/map.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/own_ops.h"
#include "tf/kernel/variables.h"

namespace tfdml::rewrites {
namespace {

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
  copy(device, next, old);  // Which a fault earlier in the step can hold back.
}

}  // namespace

bool register_update_if() {
  OwnOp op{kUpdateIf,
           {"variable: resource", "value: dtype", "conditions: N * bool"},
           {},
           {"dtype: type", "update: string", "N: int", "when: list(bool)"},
           true};
  if (!define_op(op)) return false;
  static const auto& definition =
      *new OpDefinition{kUpdateIf, {}, {}, {{"update", "string"}, {"when", "list(bool)"}}, true};
  const char* on_host[] = {"variable"};
  register_kernel(definition, update_if, {TypeChoice{}}, on_host);
  return true;
}

}  // namespace tfdml::rewrites
