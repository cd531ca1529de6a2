#include "tf/fallback/fallback.h"

#include <algorithm>
#include <optional>

#include "base/log.h"
#include "runtime/commands/plan.h"
#include "runtime/settings.h"
#include "runtime/stats.h"
#include "tf/fallback/host_twins.h"
#include "tf/fallback/shape_memo.h"
#include "tf/kernel/deferred_checks.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/shape_kernels.h"
#include "tf/kernel/variables.h"

namespace tfdml {
namespace {

// TensorFlow has such an op's tensors in host memory, as most are shapes.
bool is_int32_on_host(Context& context) {
  if (context.node.kernel) return is_shape_kernel(context.node.kernel);
  if (count_variables(context.node.definition) > 0 || stateless_twin(context.op())) return false;
  for (const char* deciding : {"SrcT", "T", "Tparams"}) {
    if (context.attributes.has(deciding) && context.attributes.integers(deciding).size() == 1) {
      return context.attributes.dtype(deciding) == DType::kInt32;
    }
  }
  for (int i = 0; i < context.input_count(); ++i) {
    if (context.dtype(i) != DType::kInt32) return false;
  }
  return context.output_count() > 0 && context.output_dtype(0) == DType::kInt32;
}

// The values of its type attributes, but for those of indices and shapes, which are seldom why.
std::vector<DType> dtypes_to_blame(Context& context) {
  std::vector<DType> dtypes;
  for (const auto& [name, type] : context.node.definition.attributes) {
    if (type != "type" || !context.attributes.has(name)) continue;
    DType dtype = context.attributes.dtype(name);
    bool is_index = (dtype == DType::kInt32 || dtype == DType::kInt64) && !dtypes.empty() &&
                    name != "T" && name != "DstT";
    if (!is_index && !std::ranges::count(dtypes, dtype)) dtypes.push_back(dtype);
  }
  if (dtypes.empty() && context.input_count() > 0) dtypes.push_back(context.dtype(0));
  return dtypes;
}

const char* reason_for_fallback(Context& context, const std::vector<DType>& dtypes) {
  if (is_int32_on_host(context)) {
    return "TensorFlow keeps int32 in host memory, except where a tf.function lets the plugin "
           "move it";
  }
  bool is_double = std::ranges::count(dtypes, DType::kFloat64) > 0;
  if (is_double && !context.device.features().float64) return "this GPU has no float64";
  if (context.node.kernel) return "its GPU kernel does not take these shapes, values or options";
  auto is_its_row = [&](const KernelRow& row) { return row.op == context.op(); };
  return std::ranges::any_of(kernel_table(), is_its_row) ? "it has no GPU kernel for that dtype"
                                                         : "it has no GPU kernel";
}

// Such as "Cholesky on float32".
std::string describe_op(Context& context, const std::vector<DType>& dtypes) {
  std::string text = context.op();
  for (size_t i = 0; i < dtypes.size(); ++i) {
    auto row = std::ranges::find(kDTypes, dtypes[i], &DTypeRow::dtype);
    text += i == 0 ? " on " : " and ";
    text += row != std::end(kDTypes) ? row->name : concat("dtype ", static_cast<int>(dtypes[i]));
  }
  return text;
}

int64_t largest_tensor(Context& context, std::span<const HostValue> outputs) {
  int64_t most = 0;
  for (int i = 0; i < context.input_count(); ++i) {
    most = std::max(most, context.given(i).elements());
  }
  for (const HostValue& output : outputs) {
    most = std::max(most, view_of(tensor_of(output).get()).elements());
  }
  return most;
}

void warn_of_fallback(const std::string& what, const char* reason) {
  if (settings().fallback == FallbackPolicy::kAllow) return;
  warn_once(
      concat(what, " runs on the CPU, as ", reason, ". TF_DIRECTML_FALLBACK=allow hides this"));
}

void count_fallback_of(const std::string& op, const std::string& what, const char* reason) {
  if (settings().fallback == FallbackPolicy::kError) {
    throw Error(ErrorCode::kUnimplemented, what, " cannot run on the GPU, as ", reason,
                ", and TF_DIRECTML_FALLBACK=error forbids running it on the CPU");
  }
  warn_of_fallback(what, reason);
  stats().count_fallback(op);
}

// It is never an error, as TensorFlow would have it so on any GPU.
void count_int32_fallback(Context& context, std::span<const HostValue> outputs) {
  int64_t values = largest_tensor(context, outputs);
  if (values > kMostHostValues) {
    std::vector<DType> dtypes = dtypes_to_blame(context);
    warn_of_fallback(describe_op(context, dtypes), reason_for_fallback(context, dtypes));
  }
  if (values > kMostShapeValues) return stats().count_fallback(context.op());
  ++stats().shape_fallbacks;
}

}  // namespace

void count_fallback(Context& context) {
  std::vector<DType> dtypes = dtypes_to_blame(context);
  count_fallback_of(context.op(), describe_op(context, dtypes),
                    reason_for_fallback(context, dtypes));
}

namespace ops {

void count_trip(Context& context) {
  const std::string& op = context.attributes.text("op");
  count_fallback_of(op, op, "it has no GPU kernel");
}

}  // namespace ops

void run_on_host(Context& context) {
  refuse_to_be_planned();
  if (is_xla_op(context.node.definition) && context.attributes.has_function()) {
    throw Error(
        ErrorCode::kUnimplemented, context.op(),
        " needs XLA, which cannot compile for this GPU. Run it under tf.device(\"CPU\"), or "
        "in a tf.function");
  }
  bool is_int32 = is_int32_on_host(context);
  std::optional<ShapeMemo> memo;
  if (is_int32 && !context.node.definition.is_stateful && memo.emplace(context).try_recall()) {
    ++stats().shape_fallbacks;
    return;
  }
  Device& device = context.device;
  int variable_count = count_variables(context.node.definition);
  std::optional<Variables> variables;
  // It is about to wait anyway, and an earlier error may be why its inputs are invalid.
  if (!is_int32) await_checks(context.step());
  if (variable_count > 0) variables.emplace(context, variable_count, VariableUse::kWhole);

  std::vector<HostValue> inputs;
  for (int i = 0; i < variable_count; ++i) {
    const View& value = (*variables)[i];
    inputs.push_back(new_host_variable(download_value(device, value), value.dtype));
  }
  for (int i = variable_count; i < context.input_count(); ++i) {
    const View& given = context.given(i);
    inputs.push_back(is_device_address(given.address) ? download_value(device, given)
                     : context.handle
                         ? to_host_value(context.input_tensor(i).get())
                         : new_host_value(given.dtype, given.shape, pointer_to(given)));
  }

  // Invalid input raises here, and so is not counted.
  std::vector<HostValue> outputs = run_as_host_op(context.node, inputs, context.output_count());
  is_int32 ? count_int32_fallback(context, outputs) : count_fallback(context);
  if (memo) memo->remember(outputs);

  for (int i = 0; i < std::ssize(outputs); ++i) {
    Tensor result = tensor_of(outputs[i]);
    if (context.node.kernel || variables || !context.handle) {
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
    device.memory.upload(value.address, api::TF_TensorData(updated.get()), value.bytes());
  }
}

}  // namespace tfdml
