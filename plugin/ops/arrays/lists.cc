// Tensor lists and optionals. Each is an object on the host that refers to tensors on the device.
#include "ops/kernel.h"
#include "runtime/stats.h"
#include "tf/abi/versions.h"
#include "tf/fallback/host_ops.h"
#include "tf/kernel/variants.h"
#include "tf/layouts/raw_variants.h"

namespace tfdml::api {
TFDML_IMPORT(TF_AddNVariant,
             void(Call, void (*)(Call, TF_Tensor*, TF_Tensor*, TF_Tensor*), TF_Status*));
TFDML_IMPORT(TF_ZerosLikeVariant, void(Call, void (*)(Call, TF_Tensor*, TF_Tensor*), TF_Status*));
}  // namespace tfdml::api

namespace tfdml::ops {
namespace {

void add(Device& device, const View& a, const View& b, const View& sum) {
  if (a.shape != b.shape || a.dtype != b.dtype) {
    throw Error(ErrorCode::kInvalidArgument, "cannot add items that differ in shape or dtype");
  }
  if (size_of(a.dtype) == 0) throw Error(ErrorCode::kInvalidArgument, "cannot add such items");
  if (is_shader_float(a.dtype) || a.dtype == DType::kInt64 || a.dtype == DType::kInt32 ||
      (a.dtype == DType::kFloat64 && device.features().float64)) {
    return map(device, "AddV2", {a, b}, sum);
  }
  HostValue terms[] = {download_value(device, a), download_value(device, b)};
  Tensor result = tensor_of(run_host_op("AddV2", {}, terms, 1)[0]);
  device.memory.upload(sum.address, api::TF_TensorData(result.get()), sum.bytes());
  stats().count_fallback("AddN");
}

void zero(Device& device, const View&, const View& zeros) { fill(device, zeros); }

// What TensorFlow calls for each tensor inside a variant.
template <auto action, class... Items>
void on_items(TF_OpKernelContext* handle, Items... items) {
  try {
    action(device_of(handle), view_of(items)...);
  } catch (const std::exception&) {
    fail_from_exception(api::TF_OpKernelContext_Failure, handle);
  }
  if (!deletes_variant_items()) (api::TF_DeleteTensor(items), ...);
}

HostValue handle_of_input(Context& context, int index) {
  return to_host_value(context.input_tensor(index).get());
}

void output_or_run_on_host(Context& context, const Tensor& variant) {
  if (!variant) return run_variants_on_host(context);
  call(api::TF_SetOutput, context.handle, 0, variant.get());
}

}  // namespace

void add_variants(Context& context) {
  if (!has_variable_api()) {
    Tensor sum = context.input_tensor(0);
    for (int i = 1; sum && i < context.input_count(); ++i) {
      sum = layouts::add_raw_variants(context, sum.get(), context.input_tensor(i).get(), add);
    }
    return output_or_run_on_host(context, sum);
  }
  VariantKind most = adds_nested_variants() ? VariantKind::kNested : VariantKind::kFlat;
  if (kind_of_variants(context) > most) return run_variants_on_host(context);
  call(api::TF_AddNVariant, context.handle, on_items<add, TF_Tensor*, TF_Tensor*, TF_Tensor*>);
}

void zero_variant(Context& context) {
  if (!has_variable_api()) {
    Tensor like = context.input_tensor(0);
    return output_or_run_on_host(context, layouts::zero_raw_variant(context, like.get()));
  }
  if (kind_of_variants(context) == VariantKind::kOther) return run_variants_on_host(context);
  call(api::TF_ZerosLikeVariant, context.handle, on_items<zero, TF_Tensor*, TF_Tensor*>);
}

// The C API cannot open a list, but the CPU's kernels for one item never look inside a tensor.
void list_access(Context& context) {
  std::vector<HostValue> inputs;
  for (int i = 0; i < context.input_count(); ++i) inputs.push_back(handle_of_input(context, i));
  std::vector<HostValue> outputs =
      run_host_op(context.op(), context.attributes, inputs, context.output_count());
  for (int i = 0; i < context.output_count(); ++i) {
    Tensor result = tensor_of(outputs[i]);
    View view = view_of(result.get());
    if (view.dtype != DType::kVariant && is_on_host(view)) {
      fill(context.device, context.output(i, view.shape));  // An item that was never set.
    } else {
      call(api::TF_SetOutput, context.handle, i, result.get());
    }
  }
}

void list_from_tensor(Context& context) {
  const View& whole = context.input(0);
  require(whole.rank() > 0 && whole.shape[0] <= INT32_MAX);
  auto scalar = [](int32_t value) { return new_host_value(DType::kInt32, {}, &value); };
  int32_t count = static_cast<int32_t>(whole.shape[0]);
  HostValue sizes[] = {handle_of_input(context, 1), scalar(count)};
  HostValue list = std::move(run_host_op("TensorListReserve", context.attributes, sizes, 1)[0]);
  for (int32_t index = 0; index < count; ++index) {
    View row = whole.select(0, index);
    Tensor item(call(api::TF_AllocateTemp, context.handle, row.dtype, row.shape.data(), row.rank(),
                     nullptr));
    copy(context.device, row, view_of(item.get()));
    HostValue inputs[] = {std::move(list), scalar(index), to_host_value(item.get())};
    list = std::move(run_host_op("TensorListSetItem", {}, inputs, 1)[0]);
  }
  call(api::TF_SetOutput, context.handle, 0, tensor_of(list).get());
}

}  // namespace tfdml::ops
