#include "primitives/images/warp.h"

#include "primitives/indexing/scatter.h"
#include "primitives/launch.h"
#include "primitives/movement/copy.h"
#include "primitives/reductions/reduce.h"

namespace tfdml {
namespace {

constexpr int64_t kWorkOfSample = 160;

WarpParameters describe(const Sampling& sampling, const Dims& image, const Dims& samples) {
  require(narrow(product(image)) > 0);
  return {.channels = samples[3],
          .width = samples[2],
          .height = samples[1],
          .images = narrow(image[0]),
          .image_height = narrow(image[1]),
          .image_width = narrow(image[2]),
          .threads = product(samples),
          .bilinear = sampling.bilinear,
          .outside = sampling.outside};
}

}  // namespace

void project(Device& device, const Sampling& sampling, Border border, const View& images,
             const View& transforms, const View& output) {
  if (output.empty()) return;
  WarpParameters geometry = describe(sampling, images.shape, output.shape);
  geometry.border = border;
  geometry.transform_stride = transforms.shape[0] == 1 ? 0 : 8;
  launch(device, shader({"project", name_of(images.dtype)}),
         {reads(images), reads(transforms), writes(output)}, geometry, geometry.threads,
         kWorkOfSample * geometry.threads);
}

void crop(Device& device, const Sampling& sampling, const Boxes& boxes, const View& images,
          const View& crops) {
  if (crops.empty()) return;
  WarpParameters geometry = describe(sampling, images.shape, crops.shape);
  launch(device, shader({"crop", "crop", name_of(images.dtype)}),
         {reads(boxes.edges), reads(boxes.images), writes(crops), reads(images)}, geometry,
         geometry.threads, kWorkOfSample * geometry.threads, boxes.fault);
}

void crop_edge_gradient(Device& device, const Boxes& boxes, const View& images,
                        const View& crop_gradient, const View& edge_gradient) {
  if (crop_gradient.empty()) return fill(device, edge_gradient);
  WarpParameters geometry = describe({}, images.shape, crop_gradient.shape);
  Scratch terms(device, DType::kFloat32, {crop_gradient.shape[0], crop_gradient.strides[0], 4});
  narrow(terms.elements());
  launch(
      device, shader({"crop", "box_terms", name_of(images.dtype)}),
      {reads(boxes.edges), reads(boxes.images), writes(terms), reads(images), reads(crop_gradient)},
      geometry, geometry.threads, kWorkOfSample * geometry.threads, boxes.fault);
  reduce_axis(device, Reducer::kSum, terms, 1, edge_gradient);
}

void crop_image_gradient(Device& device, const Sampling& sampling, const Boxes& boxes,
                         const View& crop_gradient, const View& image_gradient) {
  if (image_gradient.dtype != DType::kFloat32) {
    Scratch wide(device, DType::kFloat32, image_gradient.shape);
    crop_image_gradient(device, sampling, boxes, crop_gradient, wide);
    return cast(device, wide, image_gradient);
  }
  fill(device, image_gradient);
  if (crop_gradient.empty()) return;
  Dims places = crop_gradient.shape;
  places[3] = 1;
  WarpParameters geometry = describe(sampling, image_gradient.shape, places);
  Scratch weights(device, DType::kFloat32, {narrow(4 * product(places))});
  Scratch pixels(device, DType::kInt32, weights.shape),
      samples(device, DType::kInt32, weights.shape);
  launch(
      device, shader({"crop", "image_shares", "float32"}),
      {reads(boxes.edges), reads(boxes.images), writes(weights), writes(pixels), writes(samples)},
      geometry, geometry.threads, kWorkOfSample * geometry.threads, boxes.fault);
  auto by_pixel = [](const View& images) { return images.fold(3, 4).select(2, 0); };
  scatter(device, Combiner::kAdd, pixels, by_pixel(crop_gradient), by_pixel(image_gradient),
          {.sources = samples, .weights = weights});
}

}  // namespace tfdml
