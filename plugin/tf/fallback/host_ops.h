// Runs TensorFlow's CPU kernels, in an eager context of the plugin's own that has no GPU.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/device.h"
#include "tf/abi/handles.h"
#include "tf/messages/attributes.h"

namespace tfdml {

// From a ConfigProto.
TFE_Context* new_eager_context(const std::string& config);
// A process's first context sizes the thread pool that all share. Call this before the first op
// here, if that may come before the program has a context of its own.
void set_host_threads(int intra_op_threads);

using HostValue = Owned<TFE_TensorHandle, api::TFE_DeleteTensorHandle>;

HostValue to_host_value(const TF_Tensor* on_host);
HostValue download_value(Device& device, const View& dense);
HostValue new_host_value(DType dtype, const Dims& shape, const void* values);
HostValue uninitialised_host_value(DType dtype, const Dims& shape);
Tensor tensor_of(const HostValue& value);
HostValue another_handle(const HostValue& value);
HostValue new_host_vector(const Dims& values, DType dtype = DType::kInt32);
// Of an int32 or int64 tensor.
Dims integers_of(const HostValue& value);

std::vector<HostValue> run_host_op(const std::string& op, const Attributes& attributes,
                                   std::span<const HostValue> inputs, int output_count);

// Of a new variable, which has no value yet.
HostValue new_host_handle(DType dtype);
void assign_host_variable(const HostValue& variable, const HostValue& value, DType dtype);
HostValue new_host_variable(const HostValue& initial, DType dtype);
HostValue read_host_variable(const HostValue& variable, DType dtype);

}  // namespace tfdml
