#include "tf/kernel/variables.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <shared_mutex>

#include "tf/abi/versions.h"
#include "tf/recording/recorder.h"

namespace tfdml {
namespace api {
TFDML_IMPORT(TF_OpKernelContext_ForwardRefInputToRefOutput, void(Call, int32_t, int32_t));
}

namespace {

// TensorFlow's first step towards a variable's rows reads its tensor without the variable's lock.
// This keeps other threads from replacing the tensor meanwhile. Take it before any such lock.
std::shared_mutex& replacement_mutex() {
  static auto& mutex = *new std::shared_mutex;
  return mutex;
}

}  // namespace

void replace_value(Context& context) {
  std::shared_lock may_replace(replacement_mutex());
  call(api::TF_AssignVariable, context.handle, 0, 1, context.attributes.flag("validate_shape"),
       copy_tensor);
}

int count_variables(const OpDefinition& op) {
  auto is_variable = [](const OpDefinition::Argument& input) {
    return input.is_reference || input.dtype == DType::kResource;
  };
  return static_cast<int>(std::ranges::find_if_not(op.inputs, is_variable) - op.inputs.begin());
}

void return_reference(Context& context, int index) {
  api::TF_OpKernelContext_ForwardRefInputToRefOutput(context.handle, index, 0);
}

void copy_tensor(TF_OpKernelContext* handle, TF_Tensor* from, TF_Tensor* to) noexcept {
  Tensor source(from), target(to);
  Device* device = nullptr;
  try {
    device = &device_of(handle);
    if (recording::is_on) recording::record_copy(*device, view_of(from), view_of(to));
    copy(*device, view_of(from), view_of(to));
  } catch (const std::exception& error) {
    // TensorFlow puts the target in the variable regardless.
    if (device && !view_of(to).empty()) {
      device->abandon(concat("was lost: a variable could not be copied, as ", error.what(),
                             ". Restart the program from its last checkpoint"));
    }
    fail_from_exception(api::TF_OpKernelContext_Failure, handle);
  }
}

// TF_AssignUpdateVariable would be shorter, but aborts if the variable does not exist.
Variables::Variables(Context& context, int count, VariableUse use) {
  if (context.is_played) {
    for (int input = 0; input < count; ++input) views_.push_back(context.given(input));
    return;
  }
  if (!has_variable_api()) {
    raw_.emplace(context, count);
    for (int input = 0; input < count; ++input) {
      views_.push_back(use == VariableUse::kReadRows ? raw_->to_read(input)
                                                     : raw_->to_write(input));
    }
    context.variable = views_.at(0);
    return;
  }
  bool sparse = use != VariableUse::kWhole;
  std::vector<int> inputs(count);
  std::iota(inputs.begin(), inputs.end(), 0);
  auto value_of = [&](int input, bool is_locked) {
    TF_Tensor* value = nullptr;
    call(api::TF_GetInputTensorFromVariable, context.handle, input, is_locked, false, sparse,
         copy_tensor, &value);
    // TensorFlow has then failed the op itself, and the first error is the one that it keeps.
    if (!value) throw Error(ErrorCode::kFailedPrecondition, "the variable has no value");
    return view_of(Tensor(value).get());
  };
  // The first use of rows may copy the variable, and locking aborts if there is no room for that.
  if (sparse) {
    std::lock_guard alone(replacement_mutex());
    std::ranges::for_each(inputs, [&](int input) { value_of(input, false); });
  }
  std::shared_lock may_replace(replacement_mutex());
  TF_VariableInputLockHolder* lock = nullptr;
  call(api::TF_MaybeLockVariableInputMutexesInOrder, context.handle, true, sparse, inputs.data(),
       inputs.size(), copy_tensor, &lock);
  lock_.reset(lock);
  for (int input : inputs) views_.push_back(value_of(input, true));
  context.variable = views_.at(0);
  if (recording::is_on) recording::note_variables(context.device, views_);
  const auto& outputs = context.node.definition.outputs;
  if (!outputs.empty() && outputs[0].is_reference) return_reference(context, 0);
}

}  // namespace tfdml
