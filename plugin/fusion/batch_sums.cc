#include <algorithm>

#include "fusion/grouping/fusible.h"
#include "fusion/passes.h"
#include "graph/static_shapes.h"
#include "tf/kernel/own_ops.h"

namespace tfdml::fusion {
namespace {

constexpr std::string_view kBatchLabels = "abcdef";

// Empty unless both operands seem to have the same batch, and the sum is over that alone.
std::string equation_of(const Graph& graph, const GraphNode& product, const GraphNode& sum) {
  const Dims *a = static_shape(graph, product.inputs[0]),
             *b = static_shape(graph, product.inputs[1]);
  std::optional<Dims> axes = known_integers(graph, sum.inputs[1]);
  if (!a || !b || !axes || axes->empty() || a->size() != b->size()) return {};
  int64_t batch_rank = std::ssize(*a) - 2;
  if (batch_rank < 1 || batch_rank > std::ssize(kBatchLabels)) return {};
  std::string batch(kBatchLabels.substr(0, batch_rank)), kept = batch;
  for (int64_t axis = 0; axis < batch_rank; ++axis) {
    if ((*a)[axis] != (*b)[axis] || (*a)[axis] == -1) return {};
  }
  for (int64_t axis : *axes) {
    if (axis < 0 || axis >= batch_rank || !std::erase(kept, batch[axis])) return {};
  }
  return concat(batch, product.attributes.flag("adj_x") ? "ki," : "ik,", batch,
                product.attributes.flag("adj_y") ? "jk->" : "kj->", kept, "ij");
}

}  // namespace

void fold_batch_sums(Graph& graph) {
  std::vector<std::vector<int>> users = graph.users();
  for (int index = 0; index < graph.size(); ++index) {
    const GraphNode& product = graph.nodes[index];
    if (!product.is_one_of({"BatchMatMul", "BatchMatMulV2"}) || !product.is_on_gpu() ||
        product.is_fetched || product.must_run || users[index].size() != 1 ||
        !is_shader_float(product.attributes.dtype("T"))) {
      continue;
    }
    GraphNode& sum = graph.nodes[users[index][0]];
    if (sum.op != "Sum" || sum.inputs[0].node != index || sum.device != product.device ||
        sum.attributes.flag("keep_dims")) {
      continue;
    }
    std::string equation = equation_of(graph, product, sum);
    if (equation.empty()) continue;

    Attributes attributes;
    attributes.copy("T", product.attributes);
    attributes.set_text("equation", equation).set_text("product", product.op);
    attributes.set_integers("axes", *known_integers(graph, sum.inputs[1]));
    for (const char* flag : {"adj_x", "adj_y"})
      attributes.set_flag(flag, product.attributes.flag(flag));
    sum.become(kSummedProduct, std::move(attributes));
    std::vector<Edge> inputs = product.inputs;
    const std::vector<Edge>& awaited = graph.nodes[sum.inputs[1].node].inputs;
    inputs.insert(inputs.end(), awaited.begin(), awaited.end());
    inputs.insert(inputs.end(), sum.inputs.begin() + 2, sum.inputs.end());
    sum.inputs = std::move(inputs);
    graph.retire(index, users[index][0]);
  }
}

}  // namespace tfdml::fusion
