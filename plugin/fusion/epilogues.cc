#include <algorithm>

#include "fusion/passes.h"
#include "tf/abi/registry.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::fusion {
namespace {

bool is_candidate(const GraphNode& node) {
  const Attributes& attributes = node.attributes;
  return node.is_on_gpu() && !node.is_fetched && !node.must_run && attributes.has("T") &&
         is_shader_float(attributes.dtype("T")) &&
         (!attributes.has("data_format") || attributes.text("data_format") == "NHWC");
}

Attributes fused_attributes(const OpDefinition& op, const GraphNode& product,
                            const std::vector<std::string>& steps) {
  Attributes attributes;
  for (const auto& [name, type] : op.attributes) {
    if (!product.attributes.has(name)) continue;
    attributes.copy(name, product.attributes);
  }
  attributes.set_integer("num_args", 1);
  attributes.set_texts("fused_ops", steps);
  return attributes;
}

}  // namespace

void fuse_epilogues(Graph& graph) {
  std::vector<std::vector<int>> users = graph.users();
  auto only_user = [&](int index, std::initializer_list<std::string_view> ops) {
    if (users[index].size() != 1) return -1;
    const GraphNode& user = graph.nodes[users[index][0]];
    bool fits = std::ranges::count(ops, user.op) && is_candidate(user) &&
                user.device == graph.nodes[index].device && user.inputs[0] == Edge{index, 0};
    return fits ? users[index][0] : -1;
  };
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& product = graph.nodes[index];
    if ((product.op != "MatMul" && product.op != "Conv2D") || !is_candidate(product)) continue;
    int bias = only_user(index, {"BiasAdd"});
    if (bias < 0) continue;
    std::vector<int> chain{index, bias};
    if (int activation = only_user(bias, {"Relu", "Relu6"}); activation >= 0) {
      chain.push_back(activation);
    }

    GraphNode fused{graph.nodes[chain.back()].name,
                    product.op == "MatMul" ? "_FusedMatMul" : kFusedConvolution,
                    product.device,
                    {product.inputs[0], product.inputs[1], graph.nodes[bias].inputs[1]}};
    std::vector<std::string> steps;
    for (int member : chain) {
      const GraphNode& node = graph.nodes[member];
      if (member != index) steps.push_back(node.op);
      fused.inputs.insert(fused.inputs.end(), node.inputs.begin() + node.data_inputs(),
                          node.inputs.end());
    }
    fused.attributes = fused_attributes(op_definitions().at(fused.op), product, steps);
    for (int member : chain) graph.retire(member, chain.back());
    graph.nodes[chain.back()] = std::move(fused);
  }
}

}  // namespace tfdml::fusion
