#include "fusion/passes.h"

namespace tfdml::fusion {

void run_passes(Graph& graph) {
  pin_before_hidden_edges(graph);
  merge_duplicates(graph);
  fuse_attention(graph);
  fold_batch_sums(graph);
  ask_operands_for_shapes(graph);
  fuse_programs(graph);
}

}  // namespace tfdml::fusion
