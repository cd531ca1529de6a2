// Assignments to the whole of a variable.
#include <unordered_set>

#include "ops/kernel.h"
#include "tf/kernel/variables.h"

namespace tfdml::api {
TFDML_IMPORT(TF_AssignRefVariable, void(Call, int, int, int, bool, bool, CopyTensor, TF_Status*));
}

namespace tfdml::ops {
namespace {

// The handles that a node has assigned to. Asking whether another's variable exists fails the op.
class KnownVariables {
 public:
  bool note(Address handle) {
    std::lock_guard lock(mutex_);
    if (handles_.size() == kMost) handles_.clear();
    return !handles_.insert(handle).second;
  }

 private:
  static constexpr size_t kMost = 1 << 14;

  std::mutex mutex_;
  std::unordered_set<Address> handles_;
};

Region on_device(const View& value) {
  return is_device_address(value.address) ? value.region() : Region{};
}

// A copy can be held back by the device, where giving the variable a new buffer cannot.
bool try_copy_to_variable(Context& context, const View& value) {
  if (size_of(value.dtype) == 0) return false;
  Variables variables(context, 1, VariableUse::kWhole);
  if (variables[0].shape != value.shape || variables[0].dtype != value.dtype) return false;
  copy(context.device, context.input(1), variables[0]);
  return true;
}

}  // namespace

void assign_reference(Context& context) {
  context.device.clear_doubt(on_device(context.given(1)));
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

void assign_variable(Context& context) {
  const View& value = context.given(1);
  auto& known = *context.node.state([] { return std::make_shared<KnownVariables>(); });
  bool exists = known.note(context.given(0).address);
  if (context.device.is_in_doubt(on_device(value))) {
    if (exists && try_copy_to_variable(context, value)) return;
    context.device.clear_doubt(on_device(value));
  }
  replace_value(context);
}

void update_variable(Context& context) {
  Variables variables(context, 1, VariableUse::kWhole);
  const View &variable = variables[0], &value = context.input(1);
  require(variable.shape == value.shape && variable.dtype == value.dtype);
  const char* formula = context.op().starts_with("AssignAdd") ? "Increase" : "Decrease";
  map(context.device, formula, {variable, value}, variable);
}

}  // namespace tfdml::ops
