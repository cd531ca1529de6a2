#include "fusion/attention/operands.h"

#include "fusion/attention/nodes.h"
#include "graph/ports.h"
#include "primitives/attention/attention_parameters.h"

namespace tfdml::fusion {
namespace {

constexpr int kDeepestMask = 4;

DType float_dtype_of(const Graph& graph, Edge edge) {
  std::vector<Port> ports = output_ports(graph.nodes[edge.node]);
  DType dtype = edge.port < std::ssize(ports) ? ports[edge.port].dtype : DType{};
  require(is_shader_float(dtype));
  return dtype;
}

// TensorFlow numbers Philox 1, and "as the device likes" 3.
bool draws_with_philox(const Graph& graph, const GraphNode& node) {
  if (node.op == "RandomUniform") return node.has_dtype("T", DType::kInt32);
  if (node.op != "StatelessRandomUniformV2") return false;
  std::optional<double> algorithm = known_scalar(graph, node.inputs.at(3));
  return algorithm == 1 || algorithm == 3 ||
         graph.nodes[node.inputs[3].node].is_one_of(
             {"StatelessRandomGetAlg", "StatelessRandomGetKeyCounterAlg", "_DmlReserveSamples"});
}

bool is_all_true(const std::optional<KnownTensor>& known) {
  return known && !known->values.empty() && !std::ranges::count(known->values, 0);
}

}  // namespace

void AttentionOperands::add(Role role, const Labelled& tensor, DType dtype, uint32_t mask_use) {
  for (size_t i = 0; role == Role::kMask && i < tensors.size(); ++i) {
    AttentionRecipe::Input& input = recipe.inputs[i];
    if (tensors[i] == tensor.edge && input.labels == tensor.labels &&
        !((input.mask_use ^ mask_use) & kMaskIsInverted)) {
      input.mask_use |= mask_use;
      return;
    }
  }
  recipe.inputs.push_back({role, tensor.labels, mask_use});
  tensors.push_back(tensor.edge);
  dtypes.push_back(dtype);
}

void AttentionOperands::add_extent(const Graph& graph, ExtentUse use, const Labelled& shape) {
  recipe.extents.push_back({use, shape.labels, known_integers(graph, shape.edge)});
  if (recipe.extents.back().sizes) return;
  std::vector<Port> ports = output_ports(graph.nodes[shape.edge.node]);
  require(shape.edge.port < std::ssize(ports) && ports[shape.edge.port].dtype == DType::kInt32);
  shapes.push_back(shape.edge);
}

void AttentionOperands::add_those_of(const Graph& graph, const Term& term, char keys) {
  const Coefficient& coefficient = term.coefficient;
  for (auto [role, operand] :
       {std::pair(Role::kFactor, coefficient.factor), std::pair(Role::kBias, term.bias)}) {
    if (operand) add(role, *operand, float_dtype_of(graph, operand->edge));
  }
  uint32_t use = term.kind == Term::Kind::kScores ? kMasksScores : kMasksWeights;
  for (const Selector& selector : coefficient.selectors) add_mask(graph, selector, use, keys, 0);
}

void AttentionOperands::add_mask(const Graph& graph, const Selector& selector, uint32_t use,
                                 char keys, int depth) {
  const auto& [edge, labels] = selector.condition;
  const GraphNode& node = graph.nodes[edge.node];
  auto add_input = [&](int index, bool is_inverted) {
    add_mask(graph, {{node.inputs[index], labels}, is_inverted}, use, keys, depth + 1);
  };
  bool inverted = selector.is_inverted, can_bypass = !node.is_fetched && depth < kDeepestMask;
  if (std::optional<KnownTensor> known = known_tensor(graph, edge);
      !inverted && is_all_true(known)) {
    recipe.extents.push_back({ExtentUse::kBroadcasts, labels, known->shape});
    return;
  }
  if (can_bypass && node.op == (inverted ? "LogicalOr" : "LogicalAnd")) {
    add_input(0, inverted);
    add_input(1, inverted);
  } else if (can_bypass && node.op == "LogicalNot") {
    add_input(0, !inverted);
  } else if (can_bypass && !inverted && node.op == "Fill" &&
             known_scalar(graph, node.inputs[1]) == 1) {
    add_extent(graph, ExtentUse::kBroadcasts, {node.inputs[0], labels});
  } else if (can_bypass && node.op == "BroadcastTo") {
    add_input(0, inverted);
    add_extent(graph, ExtentUse::kBroadcasts, {node.inputs[1], labels});
  } else if (!can_bypass || inverted || use != kMasksWeights || labels.back() != keys ||
             !add_dropout(graph, selector.condition)) {
    return add(Role::kMask, selector.condition, DType::kBool,
               use | (inverted ? kMaskIsInverted : 0));
  }
  bypassed.insert(edge.node);
}

bool AttentionOperands::add_dropout(const Graph& graph, const Labelled& condition) {
  const GraphNode& comparison = graph.nodes[condition.edge.node];
  if (noise || comparison.op != "GreaterEqual") return false;
  const GraphNode& draw = graph.nodes[comparison.inputs[0].node];
  std::optional<double> rate = known_scalar(graph, comparison.inputs[1]);
  if (!rate || !(*rate >= 0 && *rate <= 1) || !draw.is_on_gpu() || draw.is_fetched ||
      !draws_with_philox(graph, draw) || !is_shader_float(draw.attributes.dtype("dtype"))) {
    return false;
  }
  add_extent(graph, ExtentUse::kEquals, {draw.inputs[0], condition.labels});
  noise = comparison.inputs[0].node;
  bypassed.insert(*noise);
  recipe.noise = condition.labels;
  recipe.constants.noise_dtype = draw.attributes.dtype("dtype");
  recipe.constants.dropout_rate = static_cast<float>(*rate);
  return true;
}

}  // namespace tfdml::fusion
