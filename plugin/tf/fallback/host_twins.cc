#include "tf/fallback/host_twins.h"

#include "tf/fallback/host_images.h"
#include "tf/kernel/random_stream.h"

namespace tfdml {
namespace {

const OpDefinition* find_op(const std::string& name) {
  auto found = op_definitions().find(name);
  return found == op_definitions().end() ? nullptr : &found->second;
}

// Twins differ in what they call their dtypes.
Attributes attributes_for(const OpDefinition& twin, const Attributes& own) {
  Attributes result;
  for (const auto& [name, type] : twin.attributes) {
    std::string source = name;
    if (name == "dtype" && own.has("Tout")) source = "Tout";
    if ((source == "dtype" || source == "Tshape") && !own.has(source)) source = "T";
    if (own.has(source)) result.copy(name, own, source);
  }
  return result;
}

// Zero for a shape that the op will reject.
int64_t sample_count(const HostValue& shape) {
  uint64_t count = 1;
  for (int64_t size : integers_of(shape)) count *= std::max<int64_t>(size, 0);
  return static_cast<int64_t>(count);
}

std::vector<HostValue> draw(Node& node, const OpDefinition& twin,
                            std::span<const HostValue> given) {
  const int32_t philox = 1;
  PhiloxWords state = reserve_samples(node, sample_count(given[0]));
  std::vector<HostValue> inputs;
  inputs.push_back(another_handle(given[0]));
  inputs.push_back(new_host_value(DType::kUint64, {1}, &state.key));
  inputs.push_back(new_host_value(DType::kUint64, {2}, state.counter));
  inputs.push_back(new_host_value(DType::kInt32, {}, &philox));
  for (const HostValue& bound : given.subspan(1)) {
    inputs.push_back(another_handle(bound));
  }
  return run_host_op(twin.name, attributes_for(twin, node.attributes), inputs, 1);
}

}  // namespace

const OpDefinition* resource_twin(const OpDefinition& op) {
  if (op.inputs.empty() || !op.inputs[0].is_reference) return nullptr;
  if (op.name == "AssignAdd" || op.name == "AssignSub") return find_op(op.name + "VariableOp");
  // A reference of a fixed dtype is the handle of a queue or the like.
  return op.inputs[0].dtype == DType{} ? find_op("Resource" + op.name) : nullptr;
}

const OpDefinition* stateless_twin(const std::string& op) {
  if (op == "RandomStandardNormal") return find_op("StatelessRandomNormalV2");
  bool has_twin = op == "RandomUniform" || op == "RandomUniformInt" || op == "TruncatedNormal";
  return has_twin ? find_op("Stateless" + op + "V2") : nullptr;
}

std::vector<HostValue> run_as_host_op(Node& node, std::span<const HostValue> inputs,
                                      int output_count) {
  const OpDefinition& op = node.definition;
  if (const OpDefinition* twin = resource_twin(op)) {
    return run_host_op(twin->name, attributes_for(*twin, node.attributes), inputs,
                       static_cast<int>(twin->outputs.size()));
  }
  if (const OpDefinition* twin = stateless_twin(op.name)) {
    try {
      return draw(node, *twin, inputs);
    } catch (const Error&) {
      // The op itself words the error as the program would get it on the CPU.
    }
  }
  // Only GPUs have these, and sorted ids are a special case of unsorted ones.
  if (op.name.starts_with("Segment") && op.name.ends_with("V2")) {
    return run_host_op("Unsorted" + op.name.substr(0, op.name.size() - 2), node.attributes, inputs,
                       1);
  }
  return run_in_cpu_layout(op, node.attributes, inputs, output_count);
}

}  // namespace tfdml
