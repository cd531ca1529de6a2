// Puts attention's ops beside the nodes that they stand for.
//
// Shapes are known only when the graph runs. So _DmlAttentionFits looks at them on the host, and a
// Switch lets either the fused ops run, or the graph's own nodes, which then give their own values
// and errors. A Merge takes the place of each result.
#include <ranges>

#include "fusion/attention/match.h"
#include "fusion/passes.h"
#include "tf/abi/registry.h"

namespace tfdml::fusion {
namespace {

// TensorFlow optimises a graph more than once.
constexpr const char* kHasFusedTwin = "_dml_has_fused_twin";

GraphNode typed_node(const GraphNode& namesake, const char* op, DType dtype,
                     std::vector<Edge> inputs) {
  GraphNode node{namesake.name + "/" + op, op, namesake.device, std::move(inputs)};
  node.attributes.set_dtype("T", dtype);
  return node;
}

// One that reads shapes takes the vectors too.
GraphNode attention_node(const GraphNode& namesake, const char* op,
                         const AttentionOperands& operands, bool reads_shapes) {
  GraphNode node{namesake.name + "/" + op, op, namesake.device, operands.tensors};
  node.attributes.set_dtypes("Tin", operands.dtypes);
  node.attributes.set_text("recipe", operands.recipe.encode());
  if (reads_shapes) {
    node.inputs.insert(node.inputs.end(), operands.shapes.begin(), operands.shapes.end());
    node.attributes.set_integer("N", std::ssize(operands.shapes));
  } else {
    node.attributes.set_dtype("T", operands.dtypes[0]);
  }
  return node;
}

// Older TensorFlows have no Merge for bfloat16.
bool can_merge_dtype(DType dtype) {
  static const auto& kernels = *new std::vector(registered_kernels("Merge"));
  return std::ranges::any_of(kernels, [&](const RegisteredKernel& kernel) {
    return (kernel.device == "GPU" || kernel.device == "DEFAULT") &&
           std::ranges::count(kernel.choices, TypeChoice{{"T", dtype}});
  });
}

std::vector<int> results_of(const AttentionMatch& match) {
  std::vector<int> results{match.output};
  std::ranges::copy_if(match.gradients, std::back_inserter(results), [](int i) { return i >= 0; });
  return results;
}

class AttentionRewrite {
 public:
  explicit AttentionRewrite(Graph& graph) : graph_(graph), uses_(graph.size()) {
    std::optional<IndexedGraph> indexed;
    for (int index = 0; index < graph.size(); ++index) {
      const GraphNode& node = graph.nodes[index];
      if (node.op != "Softmax" || !node.is_on_gpu() || node.attributes.has(kHasFusedTwin)) continue;
      if (!indexed) indexed.emplace(graph);
      if (std::optional<AttentionMatch> match = match_attention(*indexed, index)) accept(*match);
    }
    if (matches_.empty()) return;
    for (const AttentionMatch& match : matches_) {
      for (int result : results_of(match)) awaited_[result] = sources_of(result);
    }
    move_control_edges();
    for (AttentionMatch& match : matches_) rewrite(match);
    remove_what_is_bypassed();
  }

 private:
  enum class Use { kNone, kBypassed, kInside, kResult };

  GraphNode& node(int index) { return graph_.nodes[index]; }
  // Whether it may not run, once the graph is rewritten.
  bool is_hidden(int index) const {
    return index < std::ssize(uses_) &&
           (uses_[index] == Use::kBypassed || uses_[index] == Use::kInside);
  }

  void accept(const AttentionMatch& match) {
    auto is_free = [&](int index) {
      return uses_[index] == Use::kNone && !match.bypassed.contains(index);
    };
    auto can_share = [&](int index) { return uses_[index] <= Use::kBypassed; };
    if (!std::ranges::all_of(match.region, is_free) ||
        !std::ranges::all_of(match.bypassed, can_share) || !can_merge_dtype(match.dtype)) {
      return;
    }
    for (int index : match.bypassed) uses_[index] = Use::kBypassed;
    for (int index : match.region) uses_[index] = Use::kInside;
    for (int index : results_of(match)) uses_[index] = Use::kResult;
    matches_.push_back(match);
  }

  // What a node waits for, looking through hidden nodes.
  const std::set<Edge>& sources_of(int index) {
    auto [entry, is_new] = sources_.try_emplace(index);
    if (!is_new) return entry->second;
    for (Edge input : node(index).inputs) {
      if (is_hidden(input.node)) {
        const std::set<Edge>& further = sources_of(input.node);
        entry->second.insert(further.begin(), further.end());
      } else if (node(input.node).op != "Const" || !node(input.node).inputs.empty()) {
        entry->second.insert(input);
      }
    }
    return entry->second;
  }

  // A control edge from a Switch itself would not tell its branches apart.
  Edge control_after(Edge edge) {
    if (!edge.is_control() && node(edge.node).is(Trait::kSwitch)) {
      DType dtype = node(edge.node).attributes.dtype("T");
      edge.node = graph_.add(typed_node(node(edge.node), "Identity", dtype, {edge}));
    }
    return {edge.node, Edge::kControl};
  }

  // What waits for a hidden node would never run, so it waits for that node's sources instead.
  void move_control_edges() {
    auto is_moved = [&](Edge input) { return input.is_control() && is_hidden(input.node); };
    std::map<int, std::set<Edge>> additions;
    for (int index = 0; index < graph_.size(); ++index) {
      for (Edge input : node(index).inputs | std::views::filter(is_moved)) {
        const std::set<Edge>& sources = sources_of(input.node);
        additions[index].insert(sources.begin(), sources.end());
      }
    }
    for (const auto& [index, sources] : additions) {
      std::erase_if(node(index).inputs, is_moved);
      for (Edge source : sources) {
        Edge control = control_after(source);
        node(index).inputs.push_back(control);
      }
    }
  }

  // Gives the op that draws dropout's samples a key and a counter, which both branches can use.
  void make_stateless(int index) {
    if (node(index).op != "RandomUniform") return;
    GraphNode reserve{node(index).name + "/reserve", "_DmlReserveSamples", node(index).device,
                      node(index).inputs};
    const Attributes& given = node(index).attributes;
    for (const char* name : {"seed", "seed2"}) {
      if (given.has(name)) reserve.attributes.copy(name, given);
    }
    Attributes attributes;
    attributes.copy("dtype", given);
    attributes.set_dtype("Tshape", DType::kInt32);
    int state = graph_.add(std::move(reserve));
    node(index).become("StatelessRandomUniformV2", std::move(attributes));
    node(index).inputs = {node(index).inputs[0], {state, 0}, {state, 1}, {state, 2}};
  }

  void replace_shape(int index, const AttentionOperands& operands) {
    GraphNode& shape = node(index);
    GraphNode replacement = attention_node(shape, "_DmlAttentionShape", operands, true);
    replacement.inputs.insert(replacement.inputs.end(), shape.inputs.begin() + shape.data_inputs(),
                              shape.inputs.end());
    shape.inputs = std::move(replacement.inputs);
    shape.become(replacement.op, std::move(replacement.attributes));
  }

  // The unfused branch gets copies of the bypassed nodes, as others may use the originals.
  void copy_bypassed_inputs(int index, const AttentionMatch& match, Edge gate,
                            std::map<int, int>& copies) {
    for (int i = 0; i < node(index).data_inputs(); ++i) {
      int source = node(index).inputs[i].node;
      if (!match.bypassed.contains(source)) continue;
      if (!copies.contains(source)) {
        GraphNode copy = node(source);
        copy.name = node(match.softmax).name + "/unfused/" + copy.op;
        copy.must_run = copy.is_result = false;
        copy.inputs.push_back(gate);
        copies[source] = graph_.add(std::move(copy));
        copy_bypassed_inputs(copies[source], match, gate, copies);
      }
      node(index).inputs[i].node = copies[source];
    }
  }

  // The Merge takes the result's name, and so its users.
  void merge(int result, Edge fused, const AttentionMatch& match) {
    GraphNode ordered = typed_node(node(result), "Identity", match.dtype, {fused});
    for (Edge source : awaited_[result]) {
      if (!std::ranges::count(node(fused.node).inputs, source)) {
        ordered.inputs.push_back(control_after(source));
      }
    }
    GraphNode unfused = node(result);
    unfused.name += "/unfused";
    unfused.is_fetched = unfused.must_run = unfused.is_result = false;
    std::vector<Edge> sides{{graph_.add(std::move(ordered))}, {graph_.add(std::move(unfused))}};
    Attributes attributes;
    attributes.set_dtype("T", match.dtype);
    attributes.set_integer("N", 2);
    node(result).become("Merge", std::move(attributes));
    node(result).inputs = sides;
  }

  void rewrite(AttentionMatch& match) {
    AttentionOperands& operands = match.operands;
    if (operands.noise) {
      make_stateless(*operands.noise);
      operands.add(AttentionRecipe::Role::kNoiseKey, {node(*operands.noise).inputs[1]},
                   DType::kUint64);
      operands.add(AttentionRecipe::Role::kNoiseCounter, {node(*operands.noise).inputs[2]},
                   DType::kUint64);
    }
    for (const auto& [index, sources] : match.shapes) replace_shape(index, sources);
    node(match.softmax).attributes.set_flag(kHasFusedTwin, 1);

    const GraphNode softmax = node(match.softmax);
    int fits = graph_.add(attention_node(softmax, "_DmlAttentionFits", operands, true));
    int choice = graph_.add(typed_node(softmax, "Switch", DType::kInt32, {{fits, 1}, {fits, 0}}));
    Edge if_unfused = control_after({choice, 0}), if_fused = control_after({choice, 1});
    std::map<int, int> copies;
    for (int index : match.region) copy_bypassed_inputs(index, match, if_unfused, copies);
    for (int root : match.roots) node(root).inputs.push_back(if_unfused);

    int forward = graph_.add(attention_node(softmax, "_DmlAttention", operands, false));
    node(forward).inputs.push_back(if_fused);
    merge(match.output, {forward, 0}, match);
    if (!match.d_output) return;
    int backward = graph_.add(attention_node(softmax, "_DmlAttentionGrad", operands, false));
    for (Edge input : {Edge{forward, 0}, Edge{forward, 1}, *match.d_output}) {
      node(backward).inputs.push_back(input);
    }
    for (int port = 0; port < 3; ++port) {
      if (match.gradients[port] >= 0) merge(match.gradients[port], {backward, port}, match);
    }
  }

  void remove_what_is_bypassed() {
    std::vector<int> counts(graph_.size());
    for (int index : graph_.sorted() | std::views::reverse) {
      if (is_hidden(index) && counts[index] == 0 && !node(index).must_run)
        graph_.retire(index, index);
      for (Edge input : node(index).inputs) ++counts[input.node];
    }
  }

  Graph& graph_;
  std::vector<Use> uses_;
  std::vector<AttentionMatch> matches_;
  std::map<int, std::set<Edge>> sources_, awaited_;
};

}  // namespace

void fuse_attention(Graph& graph) { AttentionRewrite{graph}; }

}  // namespace tfdml::fusion
