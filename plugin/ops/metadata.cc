// Ops that graph passes make, and that compute nothing on the device.
#include "ops/kernel.h"
#include "tf/kernel/deferred_checks.h"

namespace tfdml::ops {

void await_checks(Context& context) { tfdml::await_checks(context.step()); }

void broadcast_shape(Context& context) {
  Dims shape = context.attributes.integers("base");
  for (int i = 0; i < context.input_count(); ++i) {
    try {
      shape = broadcast_shapes(shape, context.shape(i));
    } catch (const Declined&) {
      throw Error(ErrorCode::kInvalidArgument, "Incompatible shapes: ", describe(shape), " vs. ",
                  describe(context.shape(i)));
    }
  }
  std::vector<int32_t> sizes(shape.begin(), shape.end());
  context.output_values(0, {std::ssize(sizes)}, sizes.data());
}

}  // namespace tfdml::ops
