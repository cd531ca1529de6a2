#pragma once

#include "primitives/products/epilogue.h"
#include "tf/kernel/context.h"

namespace tfdml::ops {

// Calls `product` with what follows it: a fused op's epilogue, or the bias and the activation of
// TensorFlow's own fused products.
inline void with_epilogue(Context& context, const View& result,
                          const std::function<void(const Epilogue*)>& product) {
  if (!context.attributes.has("fused_ops")) return product(context.take_epilogue());
  require(context.input_count() == 3 && context.shape(2) == Dims{result.shape.back()} &&
          context.dtype(2) == context.dtype(0));
  const std::vector<std::string>& steps = context.attributes.texts("fused_ops");
  require(!steps.empty() && steps.size() <= 2 && steps[0] == "BiasAdd");
  require(steps.size() == 1 || steps[1] == "Relu" || steps[1] == "Relu6");
  with_bias(context.device, result,
            {context.input(2), steps.size() == 1 ? std::string_view() : steps[1]}, product);
}

}  // namespace tfdml::ops
