#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "fusion/grouping/fusible.h"
#include "fusion/passes.h"
#include "fusion/program/program.h"
#include "graph/control_flow.h"
#include "graph/proven_shapes.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::fusion {
namespace {

// A value's shape is what these are broadcast to.
struct ShapeSources {
  std::map<Edge, DType> tensors;
  std::set<int> products;
  Dims base;
};

class ShapeSearch {
 public:
  explicit ShapeSearch(const Graph& graph)
      : graph_(graph),
        parts_(parts_of(graph)),
        labels_(branch_labels(with_loop_edges(graph))),
        is_stored_(graph.size()) {
    for (int index = 0; index < graph.size(); ++index) {
      const GraphNode& node = graph.nodes[index];
      bool reads_memory = parts_[index].role == Role::kNone || parts_[index].multiplies();
      if (!reads_memory || node.is(Trait::kMeasures)) continue;
      for (int i = 0; i < node.data_inputs(); ++i) is_stored_[node.inputs[i].node] = true;
    }
  }

  // Empty if the value itself is the best that there is.
  std::optional<ShapeSources> sources_of(Edge value) {
    if (!parts_[value.node].is_elementwise() && !is_unwritten_product(value)) return std::nullopt;
    ShapeSources sources;
    seen_.clear();
    totals_.clear();
    try {
      if (is_unwritten_product(value)) {
        sources.products.insert(value.node);
      } else {
        add_operands(value.node, sources);
      }
    } catch (const Declined&) {
      return std::nullopt;  // Its constants do not fit together.
    }
    // A total that keeps its axes adds nothing to the shape of what it is taken over.
    for (auto [total, dtype] : totals_) {
      if (!seen_.contains(graph_.nodes[total.node].inputs[0])) sources.tensors[total] = dtype;
    }
    // Any that is dead if the value is will do.
    auto is_beside_it = [&](Edge edge) { return labels_[edge.node] == labels_[value.node]; };
    bool is_in_its_branch = std::ranges::any_of(sources.tensors | std::views::keys, is_beside_it) ||
                            std::ranges::any_of(sources.products, [&](int product) {
                              const std::vector<Edge>& inputs = graph_.nodes[product].inputs;
                              return is_beside_it(inputs[0]) || is_beside_it(inputs[1]);
                            });
    return is_in_its_branch ? std::optional(sources) : std::nullopt;
  }

 private:
  static constexpr size_t kLongestSearch = 64;

  bool is_unwritten_product(Edge edge) const {
    return parts_[edge.node].role == Role::kProduct && !is_stored_[edge.node] &&
           graph_.nodes[edge.node].op != kSummedProduct;
  }

  void add_operands(int index, ShapeSources& sources) {
    const GraphNode& node = graph_.nodes[index];
    const Part& part = parts_[index];
    int count = part.role == Role::kBias ? 1 : node.data_inputs();
    for (int i = 0; i < count; ++i) add(node.inputs[i], input_dtype(node, part, i), sources);
  }

  std::optional<Dims> fixed_shape(Edge edge) const {
    const GraphNode& node = graph_.nodes[edge.node];
    const Part& part = parts_[edge.node];
    if (!node.value.empty() && !node.is_fetched) return TensorMessage(node.value).shape;
    if (part.role == Role::kRead) return declared_shape_of_variable(graph_, node.inputs[0]);
    if (part.role != Role::kReshape && part.role != Role::kBroadcast) return std::nullopt;
    std::optional<Dims> sizes = known_integers(graph_, node.inputs[1]);
    return sizes && !std::ranges::count(*sizes, -1) ? sizes : std::nullopt;
  }

  void add(Edge edge, DType dtype, ShapeSources& sources) {
    if (!seen_.insert(edge).second) return;
    const Part& part = parts_[edge.node];
    if (std::optional<Dims> shape = fixed_shape(edge)) {
      sources.base = broadcast_shapes(sources.base, *shape);
    } else if (part.reduces() && graph_.nodes[edge.node].attributes.flag("keep_dims")) {
      totals_[edge] = dtype;
    } else if (is_unwritten_product(edge)) {
      sources.products.insert(edge.node);
    } else if (part.is_elementwise() && !is_stored_[edge.node] && seen_.size() < kLongestSearch) {
      add_operands(edge.node, sources);
    } else {
      sources.tensors[edge] = dtype;
    }
  }

  const Graph& graph_;
  const std::vector<Part> parts_;
  const std::vector<int> labels_;
  std::vector<bool> is_stored_;
  std::set<Edge> seen_;
  std::map<Edge, DType> totals_;
};

GraphNode shape_node(const Graph& graph, const GraphNode& asker, const ShapeSources& sources) {
  GraphNode node{asker.name + "/of_operands", kBroadcastShape, asker.device};
  std::vector<DType> dtypes;
  std::vector<std::string> products;
  for (int index : sources.products) {
    const GraphNode& product = graph.nodes[index];
    Step step = step_of(product, part_of(product.op));
    node.inputs.insert(node.inputs.end(), product.inputs.begin(), product.inputs.begin() + 2);
    dtypes.insert(dtypes.end(), 2, step.dtype);
    products.push_back(Program{.steps = {std::move(step)}}.encode());
  }
  for (auto [edge, dtype] : sources.tensors) {
    node.inputs.push_back(edge);
    dtypes.push_back(dtype);
  }
  node.inputs.insert(node.inputs.end(), asker.inputs.begin() + asker.data_inputs(),
                     asker.inputs.end());
  node.attributes.set_dtypes("Tin", dtypes).set_integers("base", sources.base);
  node.attributes.set_texts("products", products);
  return node;
}

}  // namespace

void ask_operands_for_shapes(Graph& graph) {
  std::optional<ShapeSearch> search;
  std::map<Edge, GraphNode> answers;
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& node = graph.nodes[index];
    if (!node.is_one_of({"Shape", "ShapeN"}) || !node.is_on_gpu() || node.must_run ||
        node.has_dtype("out_type", DType::kInt64)) {
      continue;
    }
    if (!search) search.emplace(graph);
    for (int i = 0; i < node.data_inputs(); ++i) {
      if (auto sources = search->sources_of(node.inputs[i])) {
        answers.emplace(Edge{index, i}, shape_node(graph, node, *sources));
      }
    }
  }
  // A ShapeN is taken apart, so that it does not hold on to the values that are no longer asked.
  std::map<Edge, Edge> successors;
  std::map<int, std::vector<int>> parts;
  for (const auto& entry : answers) parts[entry.first.node];
  for (auto& [index, added] : parts) {
    const GraphNode asker = graph.nodes[index];
    for (int i = 0; i < asker.data_inputs(); ++i) {
      GraphNode plain{asker.name + "/part", "Shape", asker.device, asker.inputs, asker.attributes};
      plain.inputs.erase(plain.inputs.begin(), plain.inputs.begin() + asker.data_inputs());
      plain.inputs.insert(plain.inputs.begin(), asker.inputs[i]);
      plain.attributes.erase("N");
      plain.attributes.erase("_output_shapes");
      auto found = answers.find({index, i});
      GraphNode& node = found == answers.end() ? plain : found->second;
      if (i < std::ssize(asker.shapes)) node.shapes = {asker.shapes[i]};
      successors[{index, i}] = {added.emplace_back(graph.add(std::move(node)))};
    }
  }
  for (GraphNode& node : graph.nodes) {
    std::vector<Edge> awaited;
    for (Edge& input : node.inputs) {
      auto found = parts.find(input.node);
      if (found == parts.end()) continue;
      if (input.is_control()) {
        for (int part : found->second) awaited.push_back({part, Edge::kControl});
      }
      input = input.is_control() ? awaited.back() : successors.at(input);
    }
    node.inputs.insert(node.inputs.end(), awaited.begin(), awaited.end());
  }
  for (const auto& [index, added] : parts) graph.retire(index, added[0]);
}

}  // namespace tfdml::fusion
