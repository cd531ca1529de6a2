#include "tf/variants.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "tf/fallback.h"
#include "tf/host_ops.h"
#include "tf/proto.h"

namespace tfdml::api {
TFDML_IMPORT(TFE_NewTensorHandleFromDeviceMemory,
             TFE_TensorHandle*(TFE_Context*, Text, DType, Sizes, int, void*, size_t,
                               void (*)(void*, size_t, void*), void*, TF_Status*));
TFDML_IMPORT(TFE_TensorHandleCopyToDevice,
             TFE_TensorHandle*(TFE_TensorHandle*, TFE_Context*, Text, TF_Status*));
TFDML_IMPORT(TFE_TensorHandleDevicePointer, void*(TFE_TensorHandle*, TF_Status*));
TFDML_IMPORT(TF_TensorByteSize, size_t(const TF_Tensor*));
}  // namespace tfdml::api

namespace tfdml {
namespace {

// The CPU's kernels for these questions never look inside a tensor. Null if one refuses.
HostValue ask(const char* op, const Attributes& attributes, std::span<const HostValue> inputs,
              std::string* refusal = nullptr) {
  try {
    return std::move(run_host_op(op, attributes, inputs, 1)[0]);
  } catch (const Error& error) {
    if (refusal) *refusal = error.what();
    return nullptr;
  }
}

VariantKind kind_of(const HostValue& variant);

VariantKind kind_holding(const HostValue& item) {
  return std::max(VariantKind::kNested, kind_of(item));
}

VariantKind kind_of_list(const HostValue& list, int32_t length) {
  Attributes of_variants;
  of_variants.set("element_dtype", proto::integer(kTypeField, static_cast<int>(DType::kVariant)));
  VariantKind kind = VariantKind::kEmpty;
  for (int32_t index = 0; index < length && kind != VariantKind::kOther; ++index) {
    HostValue inputs[] = {another_handle(list), new_host_value(DType::kInt32, {}, &index),
                          new_host_vector({})};
    HostValue item = ask("TensorListGetItem", of_variants, inputs);
    if (!item) return index == 0 ? VariantKind::kFlat : VariantKind::kOther;
    kind = std::max(kind, kind_holding(item));
  }
  return kind;
}

VariantKind kind_of_optional(const HostValue& optional) {
  Attributes one_variant;
  std::string dtype = proto::integer(kTypeField, static_cast<int>(DType::kVariant));
  one_variant.set("output_types", proto::bytes(kListField, dtype));
  one_variant.set("output_shapes",
                  proto::bytes(kListField, proto::bytes(kShapeField, proto::integer(3, true))));
  std::string refusal;
  if (HostValue item = ask("OptionalGetValue", one_variant, {&optional, 1}, &refusal)) {
    return kind_holding(item);
  }
  // There is no asking what each of several components is.
  return refusal.find(" components") == refusal.npos ? VariantKind::kFlat : VariantKind::kOther;
}

VariantKind kind_of(const HostValue& variant) {
  if (view_of(tensor_of(variant).get()).rank() > 0) return VariantKind::kOther;
  if (HostValue length = ask("TensorListLength", {}, {&variant, 1})) {
    return kind_of_list(variant, static_cast<int32_t>(integers_of(length)[0]));
  }
  if (HostValue has_value = ask("OptionalHasValue", {}, {&variant, 1})) {
    bool is_full = *static_cast<bool*>(api::TF_TensorData(tensor_of(has_value).get()));
    return is_full ? kind_of_optional(variant) : VariantKind::kEmpty;
  }
  return VariantKind::kOther;
}

// Only TensorFlow can copy what a variant holds, and only in a context that has the device.
struct Copier {
  TFE_Context* context;
  std::string device;

  HostValue copy(const HostValue& value, const std::string& to) const {
    return HostValue(call(api::TFE_TensorHandleCopyToDevice, value.get(), context, to.c_str()));
  }
};

// A process's contexts must all number its GPUs alike. This finds the program's way where it uses
// them in order, or uses this one first.
Copier new_copier(int ordinal) {
  auto seeing = [](const std::string& visible, int index) {
    return Copier{new_eager_context(proto::bytes(6, proto::bytes(5, visible))),
                  concat("/job:localhost/replica:0/task:0/device:GPU:", index)};
  };
  std::string in_order = "0";
  for (int next = 1; next <= ordinal; ++next) in_order += concat(",", next);
  try {
    return seeing(in_order, ordinal);
  } catch (const Error&) {
    return seeing(concat(ordinal), 0);
  }
}

const Copier& copier_for(const Device& device) {
  static auto& mutex = *new std::mutex;
  static auto& copiers = *new std::map<int, Copier>;
  std::lock_guard lock(mutex);
  if (!copiers.contains(device.ordinal())) copiers[device.ordinal()] = new_copier(device.ordinal());
  return copiers[device.ordinal()];
}

}  // namespace

VariantKind kind_of_variants(Context& context) {
  // A node of a graph gets the same type every time, and those of recurrent layers run often.
  auto& is_flat = *context.node.state([] { return std::make_shared<std::atomic<bool>>(false); });
  if (is_flat) return VariantKind::kFlat;
  VariantKind kind = VariantKind::kEmpty;
  for (int i = 0; i < context.input_count(); ++i) {
    kind = std::max(kind, kind_of(to_host_value(context.input_tensor(i).get())));
  }
  if (kind == VariantKind::kFlat && !context.node.is_eager) is_flat = true;
  return kind;
}

void run_variants_on_host(Context& context) {
  const Copier& copier = copier_for(context.device);
  auto keep = [](void*, size_t, void*) {};
  std::vector<HostValue> inputs;
  size_t bytes = 0;
  for (int i = 0; i < context.input_count(); ++i) {
    Tensor given = context.input_tensor(i);
    const Dims& shape = context.shape(i);
    bytes = api::TF_TensorByteSize(given.get());
    HostValue on_device(call(api::TFE_NewTensorHandleFromDeviceMemory, copier.context,
                             copier.device.c_str(), DType::kVariant, shape.data(), context.rank(i),
                             api::TF_TensorData(given.get()), bytes, keep, nullptr));
    inputs.push_back(another_handle(copier.copy(on_device, "CPU:0")));
  }
  HostValue on_host = std::move(run_host_op(context.op(), context.attributes, inputs, 1)[0]);
  count_fallback(context);
  HostValue result = copier.copy(another_handle(on_host), copier.device);
  void* objects = call(api::TFE_TensorHandleDevicePointer, result.get());
  auto release = [](void*, size_t, void* owner) {
    HostValue(static_cast<TFE_TensorHandle*>(owner)).reset();
  };
  Tensor output(api::TF_NewTensor(DType::kVariant, context.shape(0).data(), context.rank(0), objects,
                                  bytes, release, result.release()));
  call(api::TF_SetOutput, context.handle, 0, output.get());
}

}  // namespace tfdml
