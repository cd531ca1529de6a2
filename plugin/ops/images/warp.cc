// Ops that sample images at places that other tensors give.
#include "primitives/images/warp.h"

#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

// From input `first` and the one after it.
Boxes boxes_of(Context& context, int first) {
  const View &edges = context.input(first), &images = context.input(first + 1);
  require(images.rank() == 1 && edges.shape == Dims{images.shape[0], 4});
  return {edges, images, context.fault()};
}

void require_pixels(const Dims& images) {
  require(images.size() == 4 && images[1] > 0 && images[2] > 0);
}

const View& crop_gradient_of(Context& context, const Boxes& boxes, const Dims& images) {
  const View& gradient = context.input(0);
  require_pixels(gradient.shape);
  require_pixels(images);
  require(gradient.shape[0] == boxes.edges.shape[0] && gradient.shape[3] == images[3]);
  return gradient;
}

bool is_bilinear(const Context& context) { return context.attributes.text("method") == "bilinear"; }

}  // namespace

void projective_transform(Context& context) {
  constexpr std::string_view kBorders[] = {"CONSTANT", "NEAREST", "REFLECT", "WRAP"};
  const View &images = context.input(0), &transforms = context.input(1);
  const std::string& interpolation = context.attributes.text("interpolation");
  auto border = std::ranges::find(kBorders, context.attributes.text("fill_mode")) - kBorders;
  Dims size = context.vector(2);
  require(border < std::ssize(kBorders) &&
          (interpolation == "BILINEAR" || interpolation == "NEAREST"));
  require(images.rank() == 4 && size.size() == 2 && size[0] > 0 && size[1] > 0);
  require(transforms.shape == Dims{1, 8} || transforms.shape == Dims{images.shape[0], 8});
  Sampling sampling{interpolation == "BILINEAR"};
  if (context.input_count() > 3) sampling.outside = std::bit_cast<float>(context.element(3)[0]);
  project(context.device, sampling, static_cast<Border>(border), images, transforms,
          context.output(0, {images.shape[0], size[0], size[1], images.shape[3]}));
}

void crop_and_resize(Context& context) {
  const View& images = context.input(0);
  Boxes boxes = boxes_of(context, 1);
  Dims size = context.vector(3);
  require_pixels(images.shape);
  require(size.size() == 2 && size[0] > 0 && size[1] > 0);
  crop(context.device, {is_bilinear(context), context.attributes.real("extrapolation_value")},
       boxes, images, context.output(0, {boxes.edges.shape[0], size[0], size[1], images.shape[3]}));
}

void crop_and_resize_box_gradient(Context& context) {
  Boxes boxes = boxes_of(context, 2);
  const View& gradient = crop_gradient_of(context, boxes, context.shape(1));
  crop_edge_gradient(context.device, boxes, context.input(1), gradient,
                     context.output(0, boxes.edges.shape));
}

void crop_and_resize_image_gradient(Context& context) {
  Boxes boxes = boxes_of(context, 1);
  Dims shape = context.vector(3);
  const View& gradient = crop_gradient_of(context, boxes, shape);
  crop_image_gradient(context.device, {is_bilinear(context)}, boxes, gradient,
                      context.output(0, shape));
}

}  // namespace tfdml::ops
