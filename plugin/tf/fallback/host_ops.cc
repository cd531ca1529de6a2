#include "tf/fallback/host_ops.h"

#include <algorithm>
#include <atomic>

#include "tf/messages/config.h"

namespace tfdml {
namespace {

// The name that asks for a new variable, which lasts as long as its handle.
constexpr const char* kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

std::atomic<int> host_threads = 0;  // Zero for TensorFlow's own choice.

TFE_Context* host_context() {
  static TFE_Context* context =
      new_eager_context(config::without_gpus() + config::threads_within_an_op(host_threads));
  return context;
}

Tensor new_host_tensor(DType dtype, const Dims& shape) {
  Tensor tensor(api::TF_AllocateTensor(dtype, shape.data(), static_cast<int>(shape.size()),
                                       product(shape) * size_of(dtype)));
  if (!tensor) throw std::bad_alloc();
  return tensor;
}

Attributes of_dtype(DType dtype) {
  Attributes attributes;
  attributes.set_dtype("dtype", dtype);
  return attributes;
}

}  // namespace

TFE_Context* new_eager_context(const std::string& config) {
  Owned<TFE_ContextOptions, api::TFE_DeleteContextOptions> options(api::TFE_NewContextOptions());
  call(api::TFE_ContextOptionsSetConfig, options.get(), config.data(), config.size());
  return call(api::TFE_NewContext, options.get());
}

void set_host_threads(int intra_op_threads) { host_threads = intra_op_threads; }

HostValue to_host_value(const TF_Tensor* on_host) {
  return HostValue(call(api::TFE_NewTensorHandle, on_host));
}

HostValue new_host_value(DType dtype, const Dims& shape, const void* values) {
  Tensor tensor = new_host_tensor(dtype, shape);
  std::copy_n(static_cast<const char*>(values), product(shape) * size_of(dtype),
              static_cast<char*>(api::TF_TensorData(tensor.get())));
  return to_host_value(tensor.get());
}

HostValue uninitialised_host_value(DType dtype, const Dims& shape) {
  return to_host_value(new_host_tensor(dtype, shape).get());
}

HostValue download_value(Device& device, const View& dense) {
  Tensor tensor = new_host_tensor(dense.dtype, dense.shape);
  device.memory.download(api::TF_TensorData(tensor.get()), dense.address, dense.bytes());
  return to_host_value(tensor.get());
}

Tensor tensor_of(const HostValue& value) {
  return Tensor(call(api::TFE_TensorHandleResolve, value.get()));
}

HostValue another_handle(const HostValue& value) { return to_host_value(tensor_of(value).get()); }

HostValue new_host_vector(const Dims& values, DType dtype) {
  std::vector<int32_t> short_values(values.begin(), values.end());
  const void* data =
      dtype == DType::kInt32 ? static_cast<const void*>(short_values.data()) : values.data();
  return new_host_value(dtype, {std::ssize(values)}, data);
}

Dims integers_of(const HostValue& value) {
  Tensor tensor = tensor_of(value);
  View view = view_of(tensor.get());
  auto read = [&](const auto* first) { return Dims(first, first + view.elements()); };
  return view.dtype == DType::kInt32 ? read(static_cast<int32_t*>(pointer_to(view)))
                                     : read(static_cast<int64_t*>(pointer_to(view)));
}

std::vector<HostValue> run_host_op(const std::string& name, const Attributes& attributes,
                                   std::span<const HostValue> inputs, int output_count) {
  Owned<TFE_Op, api::TFE_DeleteOp> op(call(api::TFE_NewOp, host_context(), name.c_str()));
  call(api::TFE_OpSetDevice, op.get(), "/job:localhost/replica:0/task:0/device:CPU:0");
  for (const auto& [key, value] : attributes.all()) {
    call(api::TFE_OpSetAttrValueProto, op.get(), key.c_str(), value.encoded.data(),
         value.encoded.size());
  }
  for (const HostValue& input : inputs) call(api::TFE_OpAddInput, op.get(), input.get());
  std::vector<TFE_TensorHandle*> outputs(output_count + 1);
  call(api::TFE_Execute, op.get(), outputs.data(), &output_count);
  return std::vector<HostValue>(outputs.begin(), outputs.begin() + output_count);
}

HostValue new_host_handle(DType dtype) {
  Attributes attributes = of_dtype(dtype);
  attributes.set_shape("shape", std::nullopt);
  attributes.set_text("shared_name", kAnonymous);
  return std::move(run_host_op("VarHandleOp", attributes, {}, 1)[0]);
}

void assign_host_variable(const HostValue& variable, const HostValue& value, DType dtype) {
  HostValue inputs[] = {another_handle(variable), another_handle(value)};
  run_host_op("AssignVariableOp", of_dtype(dtype), inputs, 0);
}

HostValue new_host_variable(const HostValue& initial, DType dtype) {
  HostValue variable = new_host_handle(dtype);
  assign_host_variable(variable, initial, dtype);
  return variable;
}

HostValue read_host_variable(const HostValue& variable, DType dtype) {
  return std::move(run_host_op("ReadVariableOp", of_dtype(dtype), {&variable, 1}, 1)[0]);
}

}  // namespace tfdml
