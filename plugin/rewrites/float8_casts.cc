#include "rewrites/float8_casts.h"

#include "tf/kernel/float8.h"

namespace tfdml::rewrites {
namespace {

bool casts_with_float(const GraphNode& node, const char* side) {
  return node.op == "Cast" && !node.attributes.flag("Truncate") &&
         is_shader_float(node.attributes.dtype(side));
}

}  // namespace

void round_to_float8_on_gpu(Graph& graph) {
  std::vector<std::vector<int>> users = graph.users();
  for (int index : graph.sorted()) {
    GraphNode& node = graph.nodes[index];
    if (!casts_with_float(node, "SrcT") || !is_float8(node.attributes.dtype("DstT"))) continue;
    const GraphNode& source = graph.nodes[node.inputs[0].node];
    auto widens = [&](int user) {
      return casts_with_float(graph.nodes[user], "DstT") &&
             graph.nodes[user].inputs[0] == Edge{index, 0};
    };
    if (!source.is_on_gpu() || node.is_fetched || !std::ranges::all_of(users[index], widens)) {
      continue;
    }
    DType dtype = node.attributes.dtype("SrcT");
    Attributes rounding;
    rounding.set_dtype("T", dtype);
    rounding.copy("format", node.attributes, "DstT");
    node.become(kRoundToFloat8, rounding);
    node.device = source.device;
    for (int user : users[index]) {
      Attributes widening = graph.nodes[user].attributes;
      widening.set_dtype("SrcT", dtype);
      graph.nodes[user].become("Cast", widening);
      graph.nodes[user].device = source.device;
    }
  }
}

}  // namespace tfdml::rewrites
