#include "tf/layouts/raw_variables.h"

#include <atomic>
#include <set>

#include "tf/fallback/host_ops.h"
#include "tf/layouts/checks.h"
#include "tf/layouts/layout.h"
#include "tf/layouts/releases.h"

namespace tfdml::layouts {
namespace {

struct MutexFunctions {
  api::Function<void(void*)> lock, unlock;
};

// Only for a release that has symbols.
const MutexFunctions& mutex_functions() {
  static const MutexSymbols symbols = variable_mutex_symbols().value();
  static const MutexFunctions functions{api::Function<void(void*)>(symbols.lock),
                                        api::Function<void(void*)>(symbols.unlock)};
  return functions;
}

// tensorflow::LookupResource. Its result is constructed at the first argument.
constinit api::Function<void(void* status, api::Call, const void* handle, void** resource)>
    look_up_resource{
        "_ZN10tensorflow14LookupResourceEPNS_15OpKernelContextERKNS_14ResourceHandleEPPNS_"
        "12ResourceBaseE"};

// Learnt from the sample.
size_t resource_in_handle = 0;
const void* variable_vtable = nullptr;

}  // namespace

bool finds_variables_by_name() { return look_up_resource.exists(); }

bool has_variable_mutex() {
  return variable_mutex_symbols() && mutex_functions().lock.exists() &&
         mutex_functions().unlock.exists();
}

void check_variable_layout() {
  constexpr const char* kObject = "a variable";
  const Offsets& at = offsets();
  HostValue handle = new_host_handle(DType::kInt32);
  Tensor handle_tensor = tensor_of(handle);
  resource_in_handle =
      api::TF_TensorByteSize(handle_tensor.get()) - at.resource_before_end_of_handle;
  void* variable =
      peek<void*>(api::TF_TensorData(handle_tensor.get()), resource_in_handle, kObject);
  variable_vtable = peek<void*>(variable, 0, kObject);
  expect(peek<uint32_t>(variable, at.references_in_variable, kObject) == 1, kObject);
  expect(peek<uint8_t>(variable, at.initialised_in_variable, kObject) == 0, kObject);

  HostValue value = new_host_vector({1, 2, 3});
  assign_host_variable(handle, value, DType::kInt32);
  expect(peek<uint8_t>(variable, at.initialised_in_variable, kObject) == 1, kObject);
  expect(holds_same_tensor(&field<char>(variable, at.tensor_in_variable), tensor_of(value).get(),
                           kObject),
         kObject);
  // An idle mutex is zero, and the only word between those two.
  expect(at.initialised_in_variable + sizeof(void*) == at.mutex_in_variable &&
             at.mutex_in_variable + sizeof(void*) == at.tensor_in_variable &&
             peek<uintptr_t>(variable, at.mutex_in_variable, kObject) == 0,
         kObject);
}

void RawVariables::Unlock::operator()(void* variable) const {
  mutex_functions().unlock(&field<char>(variable, offsets().mutex_in_variable));
}

void RawVariables::Release::operator()(void* variable) const {
  if (field<std::atomic<int64_t>>(variable, offsets().references_in_variable)-- > 1) return;
  // It was destroyed during the op. Its destructor is out of reach, so only its value is freed.
  const int64_t none = 0;
  Tensor empty(api::TF_AllocateTensor(DType::kFloat32, &none, 1, 0));
  std::swap(field<RawTensor>(variable, offsets().tensor_in_variable), raw_tensor_of(empty.get()));
}

void* RawVariables::find(int input) {
  const View& handle = context_.given(input);
  context_.check(handle.dtype == DType::kResource && !handle.empty(), "input ", input,
                 " is not a handle");
  void* variable = field<void*>(pointer_to(handle), resource_in_handle);  // The handle keeps it.
  if (!variable) {
    if (!finds_variables_by_name()) {
      throw Error(ErrorCode::kUnimplemented, "TensorFlow ", api::TF_Version(),
                  " cannot keep a session's variables on this GPU. Make them under "
                  "tf.device(\"CPU\"), or upgrade TensorFlow");
    }
    Status status(api::TF_NewStatus());
    look_up_resource(raw_status_of(status), context_.handle, pointer_to(handle), &variable);
    raise_failure(status);
    // Another kind of resource has no value to free, so its reference is never given back.
    if (field<void*>(variable, 0) == variable_vtable) references_.emplace_back(variable);
  }
  context_.check(field<void*>(variable, 0) == variable_vtable, "input ", input,
                 " is the handle of something other than a variable");
  return variable;
}

RawVariables::RawVariables(Context& context, int count) : context_(context) {
  require_checked_samples();
  references_.reserve(count);
  locks_.reserve(count);
  for (int input = 0; input < count; ++input) variables_.push_back(find(input));
  // In order of address, as TensorFlow's own kernels take them.
  for (void* variable : std::set(variables_.begin(), variables_.end())) {
    mutex_functions().lock(&field<char>(variable, offsets().mutex_in_variable));
    locks_.emplace_back(variable);
  }
}

RawTensor& RawVariables::tensor(int input) const {
  return field<RawTensor>(variables_.at(input), offsets().tensor_in_variable);
}

bool RawVariables::is_initialised(int input) const {
  return field<bool>(variables_.at(input), offsets().initialised_in_variable);
}

View RawVariables::to_read(int input) const {
  View value = view_of(BorrowedTensor(tensor(input)).get());
  if (value.empty()) return View::dense(0, value.dtype, value.shape);
  context_.check(is_device_address(value.address) &&
                     static_cast<int>(device_of(value.address)) == context_.device.ordinal(),
                 "the variable is on another device");
  return value;
}

View RawVariables::to_write(int input) {
  View value = to_read(input);
  if (value.empty() || !BorrowedTensor(tensor(input)).is_shared()) return value;
  Tensor own = new_tensor_like(context_, value);
  View copied = view_of(own.get());
  copy(context_.device, value, copied);
  std::swap(tensor(input), raw_tensor_of(own.get()));
  return copied;
}

}  // namespace tfdml::layouts
