#include "fusion/grouping/translation.h"

#include <algorithm>

#include "base/error.h"
#include "fusion/grouping/fusible.h"
#include "fusion/program/fused_op.h"
#include "graph/proven_shapes.h"
#include "graph/static_shapes.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::fusion {
namespace {

int find_or_add(std::vector<Edge>& edges, Edge edge) {
  auto index = std::ranges::find(edges, edge) - edges.begin();
  if (index == std::ssize(edges)) edges.push_back(edge);
  return static_cast<int>(index);
}

}  // namespace

int Translation::append(Step step) {
  program_.steps.push_back(std::move(step));
  return static_cast<int>(program_.steps.size()) - 1;
}

// A constant's control inputs are what puts it into a loop or a branch.
void Translation::wait_as(const GraphNode& node) {
  for (Edge input : node.inputs) {
    if (input.is_control() && !steps_.contains({input.node, 0})) controls_.push_back(input);
  }
}

int Translation::operand(Edge edge, DType dtype) {
  if (auto found = given_.find(edge); found != given_.end()) return found->second;
  if (auto found = steps_.find(edge); found != steps_.end()) return found->second;
  const GraphNode& source = graph_.nodes[edge.node];
  Step step{.dtype = dtype};
  if (std::optional<double> constant = scalar_constant(graph_, edge)) {
    wait_as(source);
    step.constant = *constant;
  } else {
    step.index = static_cast<int>(inputs_.size());
    inputs_.push_back(edge);
    input_dtypes_.push_back(dtype);
  }
  return given_[edge] = append(step);
}

void Translation::take_sizes(Edge edge, Step& step) {
  const GraphNode& source = graph_.nodes[edge.node];
  if (std::optional<Dims> sizes = known_integers(graph_, edge)) {
    wait_as(source);
    step.sizes = *sizes;
  } else {
    step.index = find_or_add(sizes_, edge);
    program_.sizes = static_cast<int>(sizes_.size());
  }
}

void Translation::add(int index, const Part& part) {
  const GraphNode& node = graph_.nodes[index];
  Step step = step_of(node, part);
  for (int i = 0; i < node.data_inputs(); ++i) {
    if (i == part.sizes_input()) {
      take_sizes(node.inputs[i], step);
    } else if (i == 0 && (part.role == Role::kRead || part.writes_variable())) {
      step.index = find_or_add(variables_, node.inputs[0]);
      program_.variables = static_cast<int>(variables_.size());
    } else {
      step.operands.push_back(operand(node.inputs[i], input_dtype(node, part, i)));
    }
  }
  wait_as(node);
  steps_[{index, 0}] = append(std::move(step));
}

int Translation::add_output(int node) {
  program_.outputs.push_back(steps_.at({node, 0}));
  return static_cast<int>(program_.outputs.size()) - 1;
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
  node.attributes.set_integer("N", program_.variables);
  node.attributes.set_integer("M", program_.sizes);
  node.attributes.set_dtypes("Tin", input_dtypes_);
  node.attributes.set_dtypes("Tout", output_dtypes);
  node.attributes.set_text("program", encoded);
  if (std::ranges::any_of(program_.steps, &Step::divides_integers)) {
    node.attributes.set_flag(kDividesIntegers, true);
  }
  return node;
}

// A kernel depends on the pattern of its sizes alone, so a guess at the batch's mostly serves.
void Translation::rehearse(Device& device, const GraphNode& fused) const {
  constexpr int64_t kLikelySize = 32;
  std::vector<View> views;
  auto guess = [&](Dims shape, DType dtype) {
    std::ranges::replace_if(shape, [](int64_t size) { return size < 0; }, kLikelySize);
    views.push_back(View::dense(0, dtype, shape));
  };
  if (!sizes_.empty()) return;
  for (int variable = 0; variable < program_.variables; ++variable) {
    std::optional<Dims> shape = declared_shape_of_variable(graph_, variables_[variable]);
    if (!shape) return;
    guess(*shape, std::ranges::find_if(program_.steps, [&](const Step& step) {
                    return step.is_of_variable() && step.index == variable;
                  })->dtype);
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const Dims* shape = static_shape(graph_, inputs_[i]);
    if (!shape) return;
    guess(*shape, input_dtypes_[i]);
  }
  rehearse_fused_op(device, fused.attributes, std::move(views));
}

}  // namespace tfdml::fusion
