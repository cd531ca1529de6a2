// NCCL's ops have kernels so that they can be placed. plugin/rewrites/nccl.cc then replaces them.
#include "ops/kernel.h"

namespace tfdml::ops {

void nccl_on_one_device(Context& context) {
  if (context.attributes.has("num_devices") && context.attributes.integer("num_devices") > 1) {
    throw Error(ErrorCode::kUnimplemented, context.op(),
                " runs here only in a graph that TensorFlow optimises, and that holds every "
                "device's part of it. Use a tf.function, or tf.distribute.ReductionToOneDevice");
  }
  context.output_view(0, 0, context.input(0));
}

}  // namespace tfdml::ops
