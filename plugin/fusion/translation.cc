#include "fusion/translation.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "primitives/interpreter.h"
#include "tf/proto.h"

namespace tfdml::fusion {
namespace {

using Kind = Step::Kind;
using Shapes = Step::Shapes;

bool is_held(DType dtype) { return is_shader_float(dtype) || dtype == DType::kBool; }

uint32_t operation(std::string_view formula) {
  return Instruction::kFirstFormula + find_formula(formula);
}

// Of its data inputs; the logical ops have no attribute for it.
DType dtype_of(const GraphNode& node) {
  for (const char* name : {"T", "SrcT", "dtype"}) {
    if (node.attributes.has(name)) return node.attributes.dtype(name);
  }
  return DType::kBool;
}

std::string encode(const std::vector<DType>& dtypes) {
  std::string items;
  for (DType dtype : dtypes) items += proto::integer(kTypeField, static_cast<int>(dtype));
  return proto::bytes(kListField, items);
}

template <class Item>
int find_or_add(std::vector<Item>& items, Item item) {
  auto index = std::ranges::find(items, item) - items.begin();
  if (index == std::ssize(items)) items.push_back(item);
  return static_cast<int>(index);
}

}  // namespace

// The field numbers are those of tensor.proto.
std::optional<float> scalar_constant(const GraphNode& node) {
  if (node.op != "Const" || node.is_fetched) return std::nullopt;
  proto::Message tensor(node.value);
  if (tensor.integer(1) != static_cast<int>(DType::kFloat32) || !tensor.bytes(2).empty()) {
    return std::nullopt;
  }
  std::vector<float> values = tensor.all_floats(tensor.has(4) ? 4 : 5);
  return values.empty() ? 0 : values[0];
}

bool is_fusible(const GraphNode& node) {
  const Attributes& attributes = node.attributes;
  const std::string& op = node.op;
  if (!node.is_on_gpu() || node.is_pinned || (node.is_fetched && !is_update(node))) return false;
  if (op == "Cast") {
    return is_held(dtype_of(node)) && is_held(attributes.dtype("DstT")) &&
           !attributes.flag("Truncate");
  }
  if (op == "SelectV2") return is_held(dtype_of(node));
  if (op == "BiasAdd" && attributes.has("data_format") &&
      attributes.text("data_format") != "NHWC") {
    return false;
  }
  if (op == "Add" || op == "AddN" || op == "BiasAdd" || is_read(node) || is_update(node)) {
    return is_shader_float(dtype_of(node));
  }
  bool lenient =
      attributes.has("incompatible_shape_error") && !attributes.flag("incompatible_shape_error");
  return find_formula(op) >= 0 && is_held(dtype_of(node)) && !lenient;
}

bool is_repetition(const GraphNode& node) {
  return node.is_one_of({"Tile", "BroadcastTo"}) && !node.is_fetched && !node.must_run &&
         !node.has_dtype("Tmultiples", DType::kInt64) && !node.has_dtype("Tidx", DType::kInt64);
}

int Translation::append(Step step) {
  program_.steps.push_back(std::move(step));
  return static_cast<int>(program_.steps.size()) - 1;
}

int Translation::operand(Edge edge, DType dtype) {
  if (auto found = steps_.find(edge); found != steps_.end()) return found->second;
  const GraphNode& source = graph_.nodes[edge.node];
  if (std::optional<float> constant = scalar_constant(source)) {
    // They are what puts a constant into a loop or a branch.
    controls_.insert(controls_.end(), source.inputs.begin(), source.inputs.end());
    return steps_[edge] = append({.kind = Kind::kConstant, .constant = *constant});
  }
  int index = static_cast<int>(inputs_.size());
  inputs_.push_back(edge);
  input_dtypes_.push_back(dtype);
  if (repetitions_.contains(edge.node)) {
    program_.repetitions.push_back({index, source.op == "Tile"});
    inputs_.back() = source.inputs.at(0);
    sizes_.push_back(source.inputs.at(1));
    controls_.insert(controls_.end(), source.inputs.begin() + 2, source.inputs.end());
  }
  return steps_[edge] = append({.kind = Kind::kInput, .dtype = dtype, .index = index});
}

int Translation::variable(Edge handle) {
  int index = find_or_add(variables_, handle);
  program_.variables = static_cast<int>(variables_.size());
  return index;
}

int Translation::translate(const GraphNode& node) {
  DType dtype = dtype_of(node);
  if (is_read(node)) {
    return append({.kind = Kind::kRead, .dtype = dtype, .index = variable(node.inputs[0])});
  }
  if (is_update(node)) {
    return append({Kind::kUpdate,
                   dtype,
                   {operand(node.inputs[1], dtype)},
                   operation(node.op == "AssignAddVariableOp" ? "AddV2" : "Sub"),
                   Shapes::kSame,
                   variable(node.inputs[0])});
  }
  std::vector<int> operands;
  for (int i = 0; i < node.data_inputs(); ++i) {
    bool is_condition = node.op == "SelectV2" && i == 0;
    operands.push_back(operand(node.inputs[i], is_condition ? DType::kBool : dtype));
  }
  auto compute = [&](DType result, uint32_t code, Shapes shapes = Shapes::kBroadcast) {
    return append({Kind::kCompute, result, operands, code, shapes});
  };
  if (node.op == "SelectV2") return compute(dtype, Instruction::kSelect);
  if (node.op == "Add") return compute(dtype, operation("AddV2"));
  if (node.op == "BiasAdd") return compute(dtype, operation("AddV2"), Shapes::kBias);
  if (node.op == "Cast") {
    DType target = node.attributes.dtype("DstT");
    if (target != DType::kBool) return compute(target, Instruction::kLoad);
    operands.push_back(append({.kind = Kind::kConstant}));
    return compute(target, operation("NotEqual"));
  }
  if (node.op == "AddN") {
    int sum = operands[0];
    for (size_t i = 1; i < operands.size(); ++i) {
      DType result = i + 1 < operands.size() ? DType::kFloat32 : dtype;
      sum = append({Kind::kCompute, result, {sum, operands[i]}, operation("AddV2"), Shapes::kSame});
    }
    return operands.size() > 1 ? sum : compute(dtype, Instruction::kLoad);
  }
  const FusibleFormula& formula = fusible_formulas()[find_formula(node.op)];
  return compute(formula.is_predicate ? DType::kBool : dtype, operation(node.op),
                 formula.broadcasts ? Shapes::kBroadcast : Shapes::kSame);
}

void Translation::add(int index) {
  const GraphNode& node = graph_.nodes[index];
  int step = translate(node);
  steps_[{index, 0}] = step;
  controls_.insert(controls_.end(), node.inputs.begin() + node.data_inputs(), node.inputs.end());
}

int Translation::output_port(int node) {
  return find_or_add(program_.outputs, steps_.at({node, 0}));
}

GraphNode Translation::fused_node(const GraphNode& namesake) const {
  // A session shares a stateful kernel among all its graphs that have a node of that name.
  std::string encoded = program_.encode();
  std::string name = concat(namesake.name, "/fused_", std::hex, std::hash<std::string>()(encoded));
  GraphNode node{name, kFusedOp, namesake.device, variables_};
  node.inputs.insert(node.inputs.end(), inputs_.begin(), inputs_.end());
  node.inputs.insert(node.inputs.end(), sizes_.begin(), sizes_.end());
  node.inputs.insert(node.inputs.end(), controls_.begin(), controls_.end());
  std::vector<DType> output_dtypes;
  for (int step : program_.outputs) output_dtypes.push_back(program_.steps[step].dtype);
  node.attributes.set("N", proto::integer(kIntegerField, program_.variables));
  node.attributes.set("M", proto::integer(kIntegerField, std::ssize(sizes_)));
  node.attributes.set("Tin", encode(input_dtypes_));
  node.attributes.set("Tout", encode(output_dtypes));
  node.attributes.set("program", proto::bytes(kTextField, encoded));
  return node;
}

}  // namespace tfdml::fusion
