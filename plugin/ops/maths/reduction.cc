#include <map>

#include "ops/kernel.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {

void reduction(Context& context) {
  static const auto& kReducers = *new std::map<std::string, Reducer>{
      {"Sum", Reducer::kSum}, {"Mean", Reducer::kSum},          {"Prod", Reducer::kProduct},
      {"Max", Reducer::kMax}, {"Min", Reducer::kMin},           {"All", Reducer::kAll},
      {"Any", Reducer::kAny}, {"EuclideanNorm", Reducer::kNorm}};
  Reducer reducer = kReducers.at(context.op());
  const View& input = context.input(0);
  std::vector<bool> reduced(input.rank());
  int64_t count = 1;
  for (int64_t given : context.integers(1)) {
    int axis = normalize_axis(given, input.rank());
    require(!reduced[axis]);
    reduced[axis] = true;
    count *= input.shape[axis];
  }
  bool keep = context.attributes.flag("keep_dims");
  Dims shape;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!reduced[axis] || keep) shape.push_back(reduced[axis] ? 1 : input.shape[axis]);
  }
  if (count == 1 && reducer != Reducer::kNorm) return context.output_view(0, 0, input, shape);
  reduce(context.device, reducer, input, reduced, context.output(0, shape),
         context.op() == "Mean" ? count : 1);
}

void arg_reduction(Context& context) {
  const View& input = context.input(0);
  int axis = normalize_axis(context.integer(1), input.rank());
  require(input.shape[axis] > 0);
  Dims shape = input.shape;
  shape.erase(shape.begin() + axis);
  arg_reduce(context.device, context.op() == "ArgMax" ? Reducer::kMax : Reducer::kMin, input, axis,
             context.output(0, shape));
}

void l2_loss(Context& context) {
  reduce_axis(context.device, Reducer::kSumOfSquares, context.input(0).flat(), 0,
              context.output(0, {}), 2);
}

}  // namespace tfdml::ops
