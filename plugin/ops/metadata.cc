// Ops that graph passes make, and that compute nothing on the device.
#include "fusion/program/program.h"
#include "ops/kernel.h"
#include "tf/kernel/deferred_checks.h"
#include "tf/kernel/kernels.h"

namespace tfdml::ops {

void await_checks(Context& context) { tfdml::await_checks(context.step()); }

void broadcast_shape(Context& context) {
  const std::vector<fusion::Step>& products = context.node.state([&] {
    std::vector<fusion::Step> steps;
    for (const std::string& each : context.attributes.texts("products")) {
      steps.push_back(fusion::Program::decode(each).steps.at(0));
    }
    return steps;
  });
  std::vector<Dims> shapes;
  int next = 0;
  for (const fusion::Step& step : products) {
    View operands[] = {context.given(next), context.given(next + 1)};
    shapes.push_back(shape_of_part(context, step.op, step.attributes, operands, step.dtype));
    next += 2;
  }
  for (; next < context.input_count(); ++next) shapes.push_back(context.shape(next));
  Dims shape = context.attributes.integers("base");
  for (const Dims& other : shapes) {
    try {
      shape = broadcast_shapes(shape, other);
    } catch (const Declined&) {
      throw Error(ErrorCode::kInvalidArgument, "Incompatible shapes: ", describe(shape), " vs. ",
                  describe(other));
    }
  }
  std::vector<int32_t> sizes(shape.begin(), shape.end());
  context.output_values(0, {std::ssize(sizes)}, sizes.data());
}

}  // namespace tfdml::ops
