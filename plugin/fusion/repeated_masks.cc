#include "fusion/passes.h"
#include "fusion/program/roles.h"

namespace tfdml::fusion {

void unfold_repeated_masks(Graph& graph) {
  constexpr size_t kLeastBytes = 1 << 16;
  for (int index = 0, count = graph.size(); index < count; ++index) {
    const GraphNode& node = graph.nodes[index];
    if (node.value.size() < kLeastBytes || !node.is_on_gpu() || node.must_run) continue;
    TensorMessage mask(node.value);
    if (mask.dtype != DType::kBool) continue;
    std::string bytes = mask.booleans();
    std::string_view content = bytes;
    if (content.empty()) continue;
    Dims shape = mask.shape;
    for (int64_t& size : shape) {
      size_t period = content.size() / size;
      if (content.substr(period) != content.substr(0, content.size() - period)) break;
      content = content.substr(0, period);
      size = 1;
    }
    if (shape == mask.shape) continue;
    std::vector<int32_t> sizes(mask.shape.begin(), mask.shape.end());
    std::string_view size_bytes(reinterpret_cast<const char*>(sizes.data()),
                                sizes.size() * sizeof sizes[0]);
    std::vector<Edge> inputs{
        {graph.add_constant(index, DType::kBool, shape, content)},
        {graph.add_constant(index, DType::kInt32, {std::ssize(sizes)}, size_bytes)}};
    Attributes attributes;
    attributes.set_dtype("T", DType::kBool).set_dtype("Tidx", DType::kInt32);
    graph.nodes[index].become("BroadcastTo", std::move(attributes));
    graph.nodes[index].inputs = std::move(inputs);
  }
}

void copy_repeats_for_each_user(Graph& graph) {
  std::vector<bool> is_taken(graph.size());
  for (int user = 0, count = graph.size(); user < count; ++user) {
    for (int i = 0; i < graph.nodes[user].data_inputs(); ++i) {
      int source = graph.nodes[user].inputs[i].node;
      const GraphNode& node = graph.nodes[source];
      if (node.op != "BroadcastTo" || node.must_run ||
          graph.nodes[node.inputs[0].node].op != "Const" ||
          !part_of(graph.nodes[user].op).is_elementwise()) {
        continue;
      }
      if (is_taken[source]) {
        int copy = graph.add(node);
        graph.nodes[user].inputs[i].node = copy;
      }
      is_taken[source] = true;
    }
  }
}

}  // namespace tfdml::fusion
