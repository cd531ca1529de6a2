#include "tf/shape_kernels.h"

#include "tf/context.h"
#include "tf/kernels.h"

namespace tfdml {
namespace {

// Anything but a vector of scalars is data, and goes to the fallback.
void pack_scalars(Context& context) {
  int64_t axis = context.attributes.integer("axis");
  require(axis == 0 || axis == -1);
  std::vector<int32_t> values(context.input_count());
  for (int i = 0; i < context.input_count(); ++i) {
    require(context.rank(i) == 0);
    context.read(i, &values[i]);
  }
  context.output_values(0, {context.input_count()}, values.data());
}

}  // namespace

void register_shape_kernels() {
  const char* on_host[] = {"values", "output"};
  // Some versions have it after all, and two kernels for one node are an error.
  for (const RegisteredKernel& kernel : registered_kernels("Pack")) {
    if (kernel.device == "GPU" && !kernel.on_host.empty()) return;
  }
  register_kernel(op_definitions().at("Pack"), pack_scalars,
                  with_each({TypeChoice{}}, "T", {DType::kInt32}), on_host);
}

}  // namespace tfdml
