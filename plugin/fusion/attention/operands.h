// Gathers the inputs of one of attention's ops, along with their recipe.
#pragma once

#include "fusion/attention/terms.h"
#include "ops/layers/attention_recipe.h"

namespace tfdml::fusion {

class AttentionOperands {
 public:
  using Role = AttentionRecipe::Role;
  using ExtentUse = AttentionRecipe::Extent::Use;

  AttentionRecipe recipe;
  std::vector<Edge> tensors, shapes;
  std::vector<DType> dtypes;
  // The nodes that would spread a mask to the scores' size, or draw dropout's samples.
  std::set<int> bypassed;
  // The node that draws them. The rewrite puts its key and counter among the tensors.
  std::optional<int> noise;

  void add(Role role, const Labelled& tensor, DType dtype, uint32_t mask_use = 0);
  void add_extent(const Graph& graph, ExtentUse use, const Labelled& shape);
  // The factor, bias and masks of a term. Only the weights' may be dropout.
  void add_those_of(const Graph& graph, const Term& term, char keys);

 private:
  void add_mask(const Graph& graph, const Selector& selector, uint32_t use, char keys, int depth);
  bool add_dropout(const Graph& graph, const Labelled& condition);
};

}  // namespace tfdml::fusion
