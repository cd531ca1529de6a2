// The one flat tensor in which cuDNN keeps a recurrent network's weights.
//
// The matrices come first, by layer and then by direction: the input's for each gate, [units,
// features], and then the recurrent ones. The biases follow in the same order.
#pragma once

#include "ops/kernel.h"
#include "primitives/sequences/recurrent.h"

namespace tfdml::ops {

class CudnnLayout {
 public:
  CudnnLayout(const Context& context, int64_t layer_count, int64_t unit_count, int64_t features);
  // From the first three inputs, as the ops on parameters have them.
  explicit CudnnLayout(Context& context);

  static int64_t directions_of(const Context& context);
  int64_t features(int64_t layer) const { return layer ? directions * units : first_features_; }
  int64_t size() const { return bias_offset(layers); }
  RecurrentWeights weights(const View& parameters, int64_t layer) const;
  // Each matrix, and then each bias.
  std::vector<View> canonical(const View& parameters) const;

  const Cell cell;
  const int64_t layers, directions, units;

 private:
  int64_t matrix_offset(int64_t layer) const;
  int64_t bias_offset(int64_t layer) const;

  const int64_t first_features_;
};

}  // namespace tfdml::ops
