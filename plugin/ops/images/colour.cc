// Ops on triples along the last axis, which are colours or vectors, and changes of contrast.
#include "ops/kernel.h"
#include "primitives/reductions/reduce.h"

namespace tfdml::ops {
namespace {

View scalar_input(Context& context, int index) {
  require(context.rank(index) == 0);
  return context.input(index);
}

std::vector<View> components(const View& triples) {
  require(triples.size(-1) == 3);
  int axis = triples.rank() - 1;
  return {triples.select(axis, 0), triples.select(axis, 1), triples.select(axis, 2)};
}

}  // namespace

void cross_product(Context& context) {
  require(context.shape(0) == context.shape(1));
  std::vector<View> inputs = components(context.input(0));
  for (const View& component : components(context.input(1))) inputs.push_back(component);
  map(context.device, "Cross", context.dtype(0), inputs,
      components(context.output(0, context.shape(0))));
}

void recolour(Context& context) {
  const View& images = context.input(0);
  require(context.input_count() == 1 || images.rank() >= 3);
  std::vector<View> inputs = components(images);
  if (context.input_count() > 1) inputs.push_back(scalar_input(context, 1));
  map(context.device, context.op(), images.dtype, inputs,
      components(context.output(0, images.shape, {0})));
}

void adjust_contrast(Context& context) {
  View images = context.input(0);
  require(images.rank() >= 3);
  std::vector<View> settings;
  for (int i = 1; i < context.input_count(); ++i) settings.push_back(scalar_input(context, i));
  std::optional<Scratch> floats;
  if (images.dtype != DType::kFloat32) {
    images = floats.emplace(converted(context.device, images, DType::kFloat32));
  }
  View pixels = images.fold(images.rank() - 3, images.rank() - 1);
  View output = context.output(0, images.shape).reshape(pixels.shape);
  Scratch means(context.device, DType::kFloat32, {pixels.shape[0], 1, pixels.shape[2]});
  reduce_axis(context.device, Reducer::kSum, pixels, 1, means, pixels.shape[1]);
  map(context.device, "AdjustContrast", {pixels, means, settings[0]}, output);
  if (settings.size() > 1) {
    map(context.device, "ClipByValue", {output, settings[1], settings[2]}, output);
  }
}

}  // namespace tfdml::ops
