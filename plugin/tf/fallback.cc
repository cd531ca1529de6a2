#include "tf/fallback.h"

#include <optional>

#include "base/log.h"
#include "runtime/settings.h"
#include "runtime/stats.h"
#include "tf/host_twins.h"
#include "tf/kernels.h"
#include "tf/variables.h"

namespace tfdml {
namespace {

// TensorFlow keeps int32 tensors on the host, as most are shapes. Their arithmetic belongs there.
bool is_shape_arithmetic(Context& context) {
  if (context.node.kernel && context.op() != "Pack") return false;  // See shape_kernels.h.
  if (count_variables(context.node.definition) > 0 || stateless_twin(context.op())) return false;
  const char* deciding = context.attributes.has("SrcT") ? "SrcT" : "T";
  if (context.attributes.has(deciding) && context.attributes.integers(deciding).size() == 1) {
    return context.attributes.dtype(deciding) == DType::kInt32;
  }
  for (int i = 0; i < context.input_count(); ++i) {
    if (context.dtype(i) != DType::kInt32) return false;
  }
  return context.output_count() > 0 && context.output_dtype(0) == DType::kInt32;
}

}  // namespace

void count_fallback(Context& context) {
  FallbackPolicy policy = settings().fallback;
  if (policy != FallbackPolicy::kAllow && !is_shape_arithmetic(context)) {
    std::string fact = concat(context.op(), " has no GPU kernel for these inputs");
    if (policy == FallbackPolicy::kError) {
      throw Error(ErrorCode::kUnimplemented, fact,
                  ", and TF_DIRECTML_FALLBACK=error forbids running it on the CPU");
    }
    warn_once(concat(fact, ", so it runs on the CPU. TF_DIRECTML_FALLBACK=allow hides this"));
  }
  stats().count_fallback(context.op());
}

void run_on_host(Context& context) {
  if (is_xla_op(context.node.definition) && context.attributes.has_function()) {
    throw Error(
        ErrorCode::kUnimplemented, context.op(),
        " needs XLA, which cannot compile for this GPU. Run it under tf.device(\"CPU\"), or "
        "in a tf.function");
  }
  Device& device = context.device;
  int variable_count = count_variables(context.node.definition);
  std::optional<Variables> variables;
  if (variable_count > 0) {
    device.clear_doubt();
    variables.emplace(context, variable_count, VariableUse::kWhole);
  }

  std::vector<HostValue> inputs;
  for (int i = 0; i < variable_count; ++i) {
    const View& value = (*variables)[i];
    inputs.push_back(new_host_variable(download_value(device, value), value.dtype));
  }
  for (int i = variable_count; i < context.input_count(); ++i) {
    const View& given = context.given(i);
    inputs.push_back(is_device_address(given.address)
                         ? download_value(device, given)
                         : to_host_value(context.input_tensor(i).get()));
  }

  // Invalid input raises here, and so is not counted.
  std::vector<HostValue> outputs = run_as_host_op(context.node, inputs, context.output_count());
  count_fallback(context);

  for (int i = 0; i < std::ssize(outputs); ++i) {
    Tensor result = tensor_of(outputs[i]);
    if (context.node.kernel || variables) {
      View values = view_of(result.get());
      context.output_values(i, values.shape, pointer_to(values));
    } else {
      call(api::TF_SetOutput, context.handle, i, result.get());
    }
  }
  if (context.op().starts_with("ResourceGather")) return;
  for (int i = 0; i < variable_count; ++i) {
    const View& value = (*variables)[i];
    Tensor updated = tensor_of(read_host_variable(inputs[i], value.dtype));
    device.upload(value.address, api::TF_TensorData(updated.get()), value.bytes());
  }
}

}  // namespace tfdml
