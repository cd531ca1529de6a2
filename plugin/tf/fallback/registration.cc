#include <algorithm>
#include <set>

#include "tf/fallback/fallback.h"
#include "tf/fallback/host_twins.h"
#include "tf/kernel/kernels.h"
#include "tf/kernel/variables.h"

namespace tfdml {
namespace {

bool is_plain(DType dtype) { return size_of(dtype) > 0; }

const std::vector<DType>& plain_dtypes() {
  static const std::vector<DType> dtypes = [] {
    std::vector<DType> result;
    for (int value = 1; value <= static_cast<int>(DType::kUint64); ++value) {
      if (is_plain(static_cast<DType>(value))) result.push_back(static_cast<DType>(value));
    }
    return result;
  }();
  return dtypes;
}

bool updates_in_place(const OpDefinition& op) {
  return op.name == "AssignAddVariableOp" || op.name == "AssignSubVariableOp";
}

// TensorFlow's device-neutral kernels for these crash. The updates touch device memory from the
// host. The others take int32 on the device, which eager execution then reads as host memory.
bool has_unsafe_default(const OpDefinition& op) {
  return updates_in_place(op) || op.name == "ZerosLike" || op.name == "OnesLike";
}

// A handle's type does not say what kind of resource it is to, but the op's name does.
bool works_on_variables(const OpDefinition& op) {
  if (count_variables(op) == 0) return false;
  if (op.inputs[0].is_reference) return resource_twin(op) != nullptr;
  auto starts = [&](const char* prefix) { return op.name.starts_with(prefix); };
  return updates_in_place(op) ||
         std::ranges::any_of(
             std::array{"ResourceApply", "ResourceSparseApply", "ResourceGather", "ResourceScatter",
                        "ResourceStridedSlice", "ResourceCount", "Rng", "Stateful"},
             starts);
}

bool keeps_state(const OpDefinition& op) {
  // These are marked stateful only so that no optimisation removes them.
  bool nominal = op.name.starts_with("CheckNumerics") || op.name == "Empty";
  return op.is_stateful && !nominal && !stateless_twin(op.name);
}

// Ops on strings, datasets, functions and other state stay on the CPU, where TensorFlow puts them.
bool can_mirror(const OpDefinition& op) {
  // A graph pass replaces XlaLaunch, which is an error of TensorFlow's own where it does not.
  if (is_xla_op(op)) return !op.name.starts_with("XlaLaunch");
  bool variables = works_on_variables(op);
  auto is_data = [&](const OpDefinition::Argument& argument) {
    if (argument.is_reference || argument.dtype == DType::kResource) return variables;
    return argument.dtype == DType{} || is_plain(argument.dtype);
  };
  auto is_simple = [](const OpDefinition::Attribute& attribute) {
    return attribute.type.find("func") == std::string::npos && attribute.type != "list(type)";
  };
  return !op.name.starts_with('_') && (variables || !keeps_state(op)) &&
         std::ranges::all_of(op.inputs, is_data) && std::ranges::all_of(op.outputs, is_data) &&
         std::ranges::all_of(op.attributes, is_simple);
}

struct Coverage {
  std::vector<TypeChoice> cpu, gpu;
};

// Two kernels that match one node are an error, so a CPU kernel is cut along every attribute that
// some GPU kernel constrains.
std::vector<TypeChoice> uncovered(Coverage coverage) {
  std::set<std::string> attributes;
  for (const TypeChoice& choice : coverage.gpu) {
    for (const auto& entry : choice) attributes.insert(entry.first);
  }
  for (const std::string& attribute : attributes) {
    coverage.cpu = with_each(coverage.cpu, attribute, plain_dtypes());
  }
  std::vector<TypeChoice> result;
  for (const TypeChoice& choice : coverage.cpu) {
    auto overlaps = [&](const TypeChoice& other) { return overlap(choice, other); };
    if (std::ranges::all_of(choice, is_plain, &TypeChoice::value_type::second) &&
        std::ranges::none_of(coverage.gpu, overlaps) && std::ranges::none_of(result, overlaps)) {
      result.push_back(choice);
    }
  }
  return result;
}

}  // namespace

void register_fallbacks() {
  std::map<const OpDefinition*, Coverage> coverages;
  for (const RegisteredKernel& kernel : registered_kernels()) {
    auto found = op_definitions().find(kernel.op);
    if (found == op_definitions().end() || !can_mirror(found->second)) continue;
    const OpDefinition& op = found->second;
    bool on_gpu = kernel.device == "GPU" || (kernel.device == "DEFAULT" && !has_unsafe_default(op));
    if (on_gpu ? is_xla_op(op) : kernel.device != "CPU") continue;
    std::vector<TypeChoice>& choices = on_gpu ? coverages[&op].gpu : coverages[&op].cpu;
    choices.insert(choices.end(), kernel.choices.begin(), kernel.choices.end());
  }
  for (const auto& [op, coverage] : coverages) {
    // TensorFlow then makes the copies, and a chain of such ops stays on the host.
    std::vector<const char*> on_host;
    for (const auto* arguments : {&op->inputs, &op->outputs}) {
      for (const auto& argument : *arguments) {
        if (!argument.is_reference) on_host.push_back(argument.name.c_str());
      }
    }
    register_kernel(*op, nullptr, uncovered(coverage), on_host);
  }
}

}  // namespace tfdml
