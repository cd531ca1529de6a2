#include "primitives/warp.h"

#include "primitives/launch.h"

namespace tfdml {
namespace {

// Mirrors shaders/warp.slang.
struct Geometry {
  Divisor channels, width, height;
  int32_t images, image_height, image_width, threads, bilinear;
  float outside;
  int32_t border = 0, transform_stride = 0;

  Geometry(const Sampling& sampling, const Dims& image, const Dims& samples)
      : channels(samples[3]),
        width(samples[2]),
        height(samples[1]),
        images(narrow(image[0])),
        image_height(narrow(image[1])),
        image_width(narrow(image[2])),
        threads(narrow(product(samples))),
        bilinear(sampling.bilinear),
        outside(sampling.outside) {
    require(narrow(product(image)) > 0);
  }

  int64_t groups() const { return ceil_div(threads, 64); }
  int64_t work() const { return int64_t{160} * threads; }
};

}  // namespace

void project(Device& device, const Sampling& sampling, Border border, const View& images,
             const View& transforms, const View& output) {
  if (output.empty()) return;
  Geometry geometry(sampling, images.shape, output.shape);
  geometry.border = static_cast<int32_t>(border);
  geometry.transform_stride = transforms.shape[0] == 1 ? 0 : 8;
  launch(device, shader({"project", name_of(images.dtype)}),
         {reads(images), reads(transforms), writes(output)}, geometry, geometry.groups(),
         geometry.work());
}

}  // namespace tfdml
