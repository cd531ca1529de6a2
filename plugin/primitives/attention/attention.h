// softmax(query × keyᵀ) × value and its gradient, in memory that grows with the lengths and not
// with their product.
#pragma once

#include <optional>
#include <vector>

#include "primitives/random/random.h"

namespace tfdml {

// The numbers in
//   scores = seen ? product × scale + (bias × bias_sign + shift) : fill
//   weights = kept ? softmax(scores) × weight_scale : 0
struct AttentionConstants {
  float scale = 1, bias_sign = 1, shift = 0, fill = 0, weight_scale = 1;
  DType bias_rounding = DType::kFloat32;  // The sum is rounded to this.
  bool divides = false;                   // By the factor.
  // Dropout keeps the weights whose uniform sample, of this dtype, is at least the rate.
  DType noise_dtype = DType::kFloat32;
  float dropout_rate = 0;
};

// The views have the same batch axes, four at most, before their last two. None is empty.
struct Attention {
  struct Mask {
    View view;     // [queries, keys]
    uint32_t use;  // The flags of primitives/attention/attention_parameters.h.
  };
  struct Dropout {
    PhiloxState state;
    View samples;  // [queries, keys]. Only its strides count: they give a place in the stream.
  };

  View query, key, value;  // [queries, depth], [keys, depth] and [keys, value depth]
  AttentionConstants constants = {};
  std::optional<View> factor = {};  // One more scale: a single element.
  std::optional<View> bias = {};    // [queries, keys]
  std::vector<Mask> masks = {};
  std::optional<Dropout> dropout = {};

  int64_t queries() const { return query.size(-2); }
  int64_t keys() const { return key.size(-2); }
  // Of the float32 record that the forward pass keeps for each query.
  Dims statistics_shape() const;
  // False where shaders cannot index it, or where writing the scores out is the better way.
  bool is_worth_fusing() const;
};

// Any of these may have an axis of stride zero, which is summed over.
struct AttentionGradients {
  View query, key, value;
};

void attend(Device& device, const Attention& problem, const View& output, const View& statistics);
void attend_backward(Device& device, const Attention& problem, const View& output,
                     const View& statistics, const View& d_output,
                     const AttentionGradients& gradients);

}  // namespace tfdml
