#include "tf/kernel/variants.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "tf/fallback/fallback.h"
#include "tf/fallback/host_ops.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/own_ops.h"
#include "tf/messages/config.h"

namespace tfdml::api {
TFDML_IMPORT(TFE_NewTensorHandleFromDeviceMemory,
             TFE_TensorHandle*(TFE_Context*, Text, DType, Sizes, int, void*, size_t,
                               void (*)(void*, size_t, void*), void*, TF_Status*));
TFDML_IMPORT(TFE_TensorHandleCopyToDevice,
             TFE_TensorHandle*(TFE_TensorHandle*, TFE_Context*, Text, TF_Status*));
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

// It asks by joining the list to itself, as the simpler ops log a warning when they refuse.
VariantKind kind_of_list(const HostValue& list) {
  Attributes of_variants;
  of_variants.set_dtype("element_dtype", DType::kVariant);
  HostValue twice[] = {another_handle(list), another_handle(list)};
  if (std::string refusal; !ask("TensorListConcatLists", of_variants, twice, &refusal)) {
    return refusal.find("element_dtype") == refusal.npos ? VariantKind::kOther : VariantKind::kFlat;
  }
  int64_t length = integers_of(run_host_op("TensorListLength", {}, {&list, 1}, 1)[0])[0];
  VariantKind kind = VariantKind::kEmpty;
  for (int32_t index = 0; index < length && kind != VariantKind::kOther; ++index) {
    HostValue inputs[] = {another_handle(list), new_host_value(DType::kInt32, {}, &index),
                          new_host_vector({})};
    HostValue item = ask("TensorListGetItem", of_variants, inputs);
    kind = std::max(kind, item ? kind_holding(item) : VariantKind::kOther);
  }
  return kind;
}

VariantKind kind_of_optional(const HostValue& optional) {
  Attributes one_variant;
  one_variant.set_dtypes("output_types", {DType::kVariant});
  one_variant.set_shapes("output_shapes", {std::nullopt});
  std::string refusal;
  if (HostValue item = ask("OptionalGetValue", one_variant, {&optional, 1}, &refusal)) {
    return kind_holding(item);
  }
  // There is no asking what each of several components is.
  return refusal.find(" components") == refusal.npos ? VariantKind::kFlat : VariantKind::kOther;
}

VariantKind kind_of(const HostValue& variant) {
  if (view_of(tensor_of(variant).get()).rank() > 0) return VariantKind::kOther;
  // First, as a list op that refuses an optional prints its tensors, which are on the device.
  if (HostValue has_value = ask("OptionalHasValue", {}, {&variant, 1})) {
    bool is_full = *static_cast<bool*>(api::TF_TensorData(tensor_of(has_value).get()));
    return is_full ? kind_of_optional(variant) : VariantKind::kEmpty;
  }
  return kind_of_list(variant);
}

std::atomic<TF_Tensor*> received = nullptr;

// Only TensorFlow can copy what a variant holds, and only in a context that has the device.
struct Copier {
  TFE_Context* context;
  std::string device;

  HostValue download(const HostValue& value) const {
    return HostValue(call(api::TFE_TensorHandleCopyToDevice, value.get(), context, "CPU:0"));
  }

  // Only a kernel can lay hands on a variant that is on the device.
  Tensor upload(const HostValue& value) const {
    static auto& mutex = *new std::mutex;
    std::lock_guard lock(mutex);
    Owned<TFE_Op, api::TFE_DeleteOp> op(call(api::TFE_NewOp, context, kReceiveVariant));
    call(api::TFE_OpSetDevice, op.get(), device.c_str());
    call(api::TFE_OpAddInput, op.get(), value.get());
    int no_outputs = 0;
    call(api::TFE_Execute, op.get(), nullptr, &no_outputs);
    return Tensor(received.exchange(nullptr));
  }
};

// A process's contexts must all number its GPUs alike. This finds the program's way where it uses
// them in order, or uses this one first.
Copier new_copier(int ordinal) {
  auto seeing = [](const std::string& visible, int index) {
    return Copier{new_eager_context(config::visible_gpus(visible)),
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
  for (int i = 0; i < context.input_count(); ++i) {
    Tensor given = context.input_tensor(i);
    const Dims& shape = context.shape(i);
    size_t bytes = api::TF_TensorByteSize(given.get());
    HostValue on_device(call(api::TFE_NewTensorHandleFromDeviceMemory, copier.context,
                             copier.device.c_str(), DType::kVariant, shape.data(), context.rank(i),
                             api::TF_TensorData(given.get()), bytes, keep, nullptr));
    inputs.push_back(another_handle(copier.download(on_device)));
  }
  HostValue on_host = std::move(run_host_op(context.op(), context.attributes, inputs, 1)[0]);
  count_fallback(context);
  call(api::TF_SetOutput, context.handle, 0, copier.upload(on_host).get());
}

void register_variant_receiver() {
  auto definition = op_definitions().find(kReceiveVariant);
  if (definition == op_definitions().end()) return;
  auto receive = [](Context& context) {
    Tensor(received.exchange(context.input_tensor(0).release()));
  };
  register_kernel(definition->second, receive, {TypeChoice{}}, {});
}

}  // namespace tfdml
