#pragma once

#include "primitives/products/epilogue.h"
#include "tf/kernel/context.h"

namespace tfdml::ops {

// What `fused_ops` asks of a fused product or convolution; nothing for other ops.
inline Epilogue epilogue_of(Context& context, int64_t channels) {
  if (!context.attributes.has("fused_ops")) return {};
  require(context.input_count() == 3 && context.shape(2) == Dims{channels} &&
          context.dtype(2) == context.dtype(0));
  const std::vector<std::string>& steps = context.attributes.texts("fused_ops");
  require(!steps.empty() && steps.size() <= 2 && steps[0] == "BiasAdd");
  Epilogue epilogue{context.input(2)};
  if (steps.size() == 1) return epilogue;
  require(steps[1] == "Relu" || steps[1] == "Relu6");
  epilogue.floor = 0;
  if (steps[1] == "Relu6") epilogue.ceiling = 6;
  return epilogue;
}

}  // namespace tfdml::ops
