#include "graph/proven_shapes.h"

#include "base/error.h"

namespace tfdml {
namespace {

constexpr size_t kMostShapesProven = 512;

std::optional<Dims> if_whole(PartialShape shape) {
  bool is_whole = shape && std::ranges::all_of(*shape, [](int64_t size) { return size >= 0; });
  return is_whole ? shape : std::nullopt;
}

bool hands_on(const GraphNode& node) {
  return node.op == "Identity" || node.is(Trait::kSwitch) || node.is(Trait::kEnter) ||
         node.is(Trait::kNextIteration);
}

// Past the nodes that only hand it on, and the loops that it goes round unchanged.
Edge origin_of(const Graph& graph, Edge edge) {
  auto skip = [&](Edge at) {
    while (hands_on(graph.nodes[at.node]) && !graph.nodes[at.node].is_fetched) {
      at = graph.nodes[at.node].inputs.at(0);
    }
    return at;
  };
  for (;;) {
    edge = skip(edge);
    const GraphNode& node = graph.nodes[edge.node];
    if (!node.is(Trait::kMerge) || edge.port != 0 || node.data_inputs() != 2) return edge;
    int back = graph.is_back_edge(node.inputs[1]);
    if (!graph.is_back_edge(node.inputs[back]) || skip(node.inputs[back]) != edge) return edge;
    edge = node.inputs[1 - back];
  }
}

}  // namespace

std::optional<Dims> declared_shape_of_variable(const Graph& graph, Edge handle) {
  const GraphNode& node = graph.nodes[origin_of(graph, handle).node];
  if (node.op == "_Arg") return if_whole(node.attributes.shape("_handle_shapes"));
  return node.op == "VarHandleOp" ? if_whole(node.attributes.shape("shape")) : std::nullopt;
}

std::optional<Dims> ProvenShapes::of(Edge edge) {
  edge = origin_of(graph_, edge);
  if (auto found = shapes_.find(edge); found != shapes_.end()) return found->second;
  if (shapes_.size() >= kMostShapesProven) return std::nullopt;
  shapes_[edge] = std::nullopt;  // Should a loop lead back to it.
  return shapes_[edge] = derive(edge);
}

void ProvenShapes::note_scalar(Edge edge) {
  edge = origin_of(graph_, edge);
  if (shapes_.size() >= kMostShapesProven / 2 || !shapes_.try_emplace(edge, Dims{}).second) return;
  const GraphNode& node = graph_.nodes[edge.node];
  // An Equal that is told to allow any shapes gives a scalar for those that do not fit.
  bool is_lenient = node.attributes.has("incompatible_shape_error") &&
                    !node.attributes.flag("incompatible_shape_error");
  if (!node.is(Trait::kElementwise) || is_lenient) return;
  for (int i = 0; i < node.data_inputs(); ++i) note_scalar(node.inputs[i]);
}

std::optional<Dims> ProvenShapes::derive(Edge edge) {
  const GraphNode& node = graph_.nodes[edge.node];
  if (!node.value.empty() && !node.is_fetched) return TensorMessage(node.value).shape;
  if (node.op == "_Arg") return if_whole(node.attributes.shape("_output_shapes"));
  if (node.op == "ReadVariableOp") return declared_shape_of_variable(graph_, node.inputs[0]);
  bool merges = node.is(Trait::kMerge) && edge.port == 0;
  if (!merges && !node.is(Trait::kElementwise)) return std::nullopt;
  std::optional<Dims> result;
  for (int i = 0; i < node.data_inputs(); ++i) {
    std::optional<Dims> operand = of(node.inputs[i]);
    if (!operand) return std::nullopt;
    if (result && result != operand && (merges || !node.is(Trait::kBroadcasts)))
      return std::nullopt;
    try {
      result = broadcast_shapes(result.value_or(Dims{}), *operand);
    } catch (const Declined&) {
      return std::nullopt;
    }
  }
  return result;
}

}  // namespace tfdml
