// Ops that sample images at places that other tensors give.
#include "primitives/warp.h"

#include "ops/kernel.h"

namespace tfdml::ops {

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

}  // namespace tfdml::ops
