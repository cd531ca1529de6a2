#include "tf/kernel/kernels.h"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/commands/trace.h"
#include "tf/abi/versions.h"
#include "tf/device/float64.h"
#include "tf/device/memory.h"
#include "tf/fallback/fallback.h"
#include "tf/fallback/host_images.h"
#include "tf/kernel/bounds.h"
#include "tf/kernel/context.h"
#include "tf/recording/recorder.h"

namespace tfdml {
namespace api {
TFDML_IMPORT(TF_KernelBuilder_Label, void(Builder, Text));
}

namespace {

// A constructor is given no data of ours, and TensorFlow 2.10 does not even tell it the op. So each
// registration gets a constructor of its own, which knows its index here.
constexpr size_t kMostRegistrations = 2048;
struct Registration {
  const OpDefinition* op;
  Kernel kernel;
} registrations[kMostRegistrations];
size_t registration_count = 0;

void* make_node(size_t index, TF_OpKernelConstruction* construction) noexcept {
  try {
    return new Node(*registrations[index].op, registrations[index].kernel, construction);
  } catch (const std::exception&) {
    fail_from_exception(api::TF_OpKernelConstruction_Failure, construction);
    return nullptr;
  }
}

// Through a volatile pointer, so that make_node() is not inlined into every one.
void* (*volatile const node_maker)(size_t, TF_OpKernelConstruction*) = make_node;

template <size_t kIndex>
void* construct(TF_OpKernelConstruction* construction) {
  return node_maker(kIndex, construction);
}

constexpr auto kConstructors = []<size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array<void* (*)(TF_OpKernelConstruction*), sizeof...(kIndices)>{
      construct<kIndices>...};
}(std::make_index_sequence<kMostRegistrations>());

void destroy(void* node) { delete static_cast<Node*>(node); }

void compute(void* node, TF_OpKernelContext* handle) {
  try {
    Context context(*static_cast<Node*>(node), handle);
    context.device.raise_if_lost();
    trace::Scope scope(context.node.name, context.op(), context.device.ordinal());
    RefusalWatch watch;
    try {
      auto run = [&] { return run_on_device(context); };
      if (!(recording::is_on ? recording::record_call(context, run) : run())) run_on_host(context);
    } catch (const Error& error) {
      watch.raise(error);
    }
  } catch (const std::exception&) {
    fail_from_exception(api::TF_OpKernelContext_Failure, handle);
  }
}

std::vector<TypeChoice> choices_of(const KernelRow& row) {
  std::vector<TypeChoice> choices(1);
  for (const auto& [attribute, mask] : row.constraints) {
    if (!attribute) break;
    std::vector<DType> dtypes;
    for (int bit = 0; bit < 32; ++bit) {
      if (mask >> bit & 1) dtypes.push_back(static_cast<DType>(bit));
    }
    choices = with_each(choices, attribute, dtypes);
  }
  return choices;
}

// Sums and zeros of variants need functions that not every TensorFlow has.
bool is_supported(const KernelRow& row) {
  bool of_variants = row.constraints[0].dtypes == 1u << static_cast<int>(DType::kVariant);
  return !of_variants || !has_variable_api() || api::find(concat("TF_", row.op, "Variant").c_str());
}

}  // namespace

bool run_on_device(Context& context) {
  if (!context.node.kernel) return false;
  try {
    std::optional<Bounds> bounds = bounds_of_results(context);
    context.node.kernel(context);
    context.finish();
    for (int i = 0; bounds && i < context.output_count(); ++i)
      context.note_bounds_of_result(i, *bounds);
    return true;
  } catch (const Declined&) {
    return false;
  }
}

void register_kernel(const OpDefinition& op, Kernel kernel, const std::vector<TypeChoice>& choices,
                     std::span<const char* const> on_host, const char* label) {
  if (choices.empty()) return;
  // Only the variable API can reach a reference variable, so without it they stay on the CPU.
  if (!has_variable_api() &&
      std::ranges::any_of(op.inputs, &OpDefinition::Argument::is_reference)) {
    return;
  }
  if (registration_count == kMostRegistrations) {
    throw Error(ErrorCode::kInternal, "there are too many kernels to register ", op.name);
  }
  size_t index = registration_count++;
  registrations[index] = {&op, kernel};
  for (const TypeChoice& choice : choices) {
    TF_KernelBuilder* builder =
        api::TF_NewKernelBuilder(op.name.c_str(), "GPU", kConstructors[index], compute, destroy);
    for (const auto& [attribute, dtype] : choice) {
      call(api::TF_KernelBuilder_TypeConstraint, builder, attribute.c_str(), dtype);
    }
    for (const char* argument : on_host) {
      if (argument) api::TF_KernelBuilder_HostMemory(builder, argument);
    }
    if (label) api::TF_KernelBuilder_Label(builder, label);
    if (is_xla_op(op)) {
      api::TF_KernelBuilder_Priority(builder, kernel ? 2 : 1);
    } else if (float64_belongs_on_cpu() && !may_need_cpu_layout(op) &&
               std::ranges::any_of(choice, is_made_of_float64, &TypeChoice::value_type::second)) {
      api::TF_KernelBuilder_Priority(builder, -1);
    }
    call(api::TF_RegisterKernelBuilder, op.name.c_str(), builder);
  }
}

Kernel find_kernel(std::string_view op, const Attributes& attributes) {
  auto allows = [&](const KernelRow::Constraint& constraint) {
    return !constraint.attribute ||
           (attributes.has(constraint.attribute) &&
            constraint.dtypes >> attributes.integer(constraint.attribute) % 32 & 1);
  };
  static const auto& by_op = *[] {
    auto* rows = new std::multimap<std::string_view, const KernelRow*>;
    for (auto table : {kernel_table(), int32_kernel_table()}) {
      for (const KernelRow& row : table) rows->emplace(row.op, &row);
    }
    return rows;
  }();
  for (auto [next, end] = by_op.equal_range(op); next != end; ++next) {
    if (std::ranges::all_of(next->second->constraints, allows)) return next->second->kernel;
  }
  return nullptr;
}

Scratch run_part(Context& outer, const std::string& op, const Attributes& attributes,
                 std::span<const View> inputs, DType output) {
  Node node(op_definitions().at(op), find_kernel(op, attributes), attributes);
  Context context(outer, node, inputs, {output});
  if (!run_on_device(context)) run_on_host(context);
  return context.take_result();
}

Dims shape_of_part(Context& outer, const std::string& op, const Attributes& attributes,
                   std::span<const View> inputs, DType output) {
  Node node(op_definitions().at(op), find_kernel(op, attributes), attributes);
  Context context(outer, node, inputs, {output});
  context.place_output = [](int, const Dims& shape, auto) -> View { throw shape; };
  try {
    if (!run_on_device(context)) run_on_host(context);
  } catch (const Dims& shape) {
    return shape;
  }
  throw Error(ErrorCode::kInternal, op, " has made no output");
}

bool has_int32_kernels() { return api::TF_KernelBuilder_Label.exists(); }

static void register_rows(std::span<const KernelRow> rows, const char* label) {
  for (const KernelRow& row : rows) {
    auto found = op_definitions().find(std::string_view(row.op));
    if (found == op_definitions().end()) continue;  // Newer than this TensorFlow.
    if (!is_supported(row)) continue;
    // TensorFlow's own kernel must then serve, as nothing else can make a variable.
    if (found->first == "AssignVariableOp" && !has_variable_api()) continue;
    std::vector<const char*> on_host(row.on_host.begin(), row.on_host.end());
    for (const OpDefinition::Argument& input : found->second.inputs) {
      if (input.dtype == DType::kResource) on_host.push_back(input.name.c_str());
    }
    register_kernel(found->second, row.kernel, choices_of(row), on_host, label);
  }
}

void register_kernel_table() {
  register_rows(kernel_table(), nullptr);
  if (has_int32_kernels()) register_rows(int32_kernel_table(), kInt32Label);
  // For tf.test.experimental.sync_devices(), whose own kernel does not wait for a plugin's device.
  if (auto found = op_definitions().find("SyncDevice"); found != op_definitions().end()) {
    auto wait = [](Context& context) { context.device.commands.synchronize(); };
    register_kernel(found->second, wait, std::vector<TypeChoice>(1), {});
  }
}

}  // namespace tfdml
