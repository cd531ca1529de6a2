#include "fusion/passes.h"

namespace tfdml::fusion {

void run_passes(Graph& graph) {
  pin_before_hidden_edges(graph);
  merge_duplicates(graph);
  unfold_repeated_masks(graph);
  fuse_attention(graph);
  copy_repeats_for_each_user(graph);
  fold_batch_sums(graph);
  ask_operands_for_shapes(graph);
  fuse_programs(graph);
}

}  // namespace tfdml::fusion
