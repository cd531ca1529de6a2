// Plain, grouped and depthwise convolutions in two and three dimensions, and their gradients.
#include "primitives/convolution/convolution.h"

#include "ops/kernel.h"
#include "ops/layers/image_layout.h"
#include "ops/maths/epilogue.h"

namespace tfdml::ops {
namespace {

bool is_volume(Context& context) {
  return context.op() == "Conv" ? context.rank(1) == 5 : context.op().starts_with("Conv3D");
}

// Checks the shapes of the input and the filter. The views' addresses come later.
class Geometry {
 public:
  Geometry(Context& context, const Dims& input_shape, const Dims& filter_shape)
      : rank_(is_volume(context) ? 5 : 4), layout_(context, rank_), filter_shape_(filter_shape) {
    View input = layout_.image(View::dense(0, context.dtype(1), input_shape));
    require(std::ssize(filter_shape) == rank_ && product(filter_shape) > 0 && input.shape[4] > 0);
    if (rank_ == 4) filter_shape_.insert(filter_shape_.begin(), 1);
    window_.size = {filter_shape_[0], filter_shape_[1], filter_shape_[2]};
    window_.stride = layout_.spatial(context.attributes.integers("strides"));
    const Dims& dilations = context.attributes.integers("dilations");
    if (!dilations.empty() || context.op() != "Conv") window_.dilation = layout_.spatial(dilations);
    int64_t &inputs = filter_shape_[3], &outputs = filter_shape_[4];
    if (context.op().starts_with("Depthwise")) {
      require(inputs == input.shape[4] && window_.stride[1] == window_.stride[2]);
      outputs *= std::exchange(inputs, 1);
    }
    require(input.shape[4] % inputs == 0 && outputs % (input.shape[4] / inputs) == 0);
    output_shape = layout_.place(window_, input, outputs);
  }

  Convolution of(const View& input, const View& filter, const View& output) const {
    return {window_, layout_.image(input), filter.reshape(filter_shape_), layout_.image(output)};
  }

  Dims output_shape;

 private:
  int rank_;
  ImageLayout layout_;
  Dims filter_shape_;
  Window window_;
};

// The oldest ops take the tensor itself, where the others take its shape.
Dims shape_argument(Context& context, int index) {
  return context.dtype(index) == context.dtype(2) ? context.shape(index) : context.vector(index);
}

}  // namespace

void convolution(Context& context) {
  Geometry geometry(context, context.shape(0), context.shape(1));
  View output = context.output(0, geometry.output_shape);
  Convolution problem = geometry.of(context.input(0), context.input(1), output);
  with_epilogue(context, problem.output,
                [&](const Epilogue* epilogue) { convolve(context.device, problem, epilogue); });
}

void convolution_input_gradient(Context& context) {
  Dims shape = shape_argument(context, 0);
  if (context.op() == "Conv2DBackpropInput" && shape.size() == 2) {  // Height and width alone.
    require(context.rank(1) == 4 && context.rank(2) == 4);
    shape.insert(is_channels_first(context) ? shape.begin() : shape.end(), context.shape(1)[2]);
    shape.insert(shape.begin(), context.shape(2)[0]);
  }
  Geometry geometry(context, shape, context.shape(1));
  require(context.shape(2) == geometry.output_shape);
  View result = context.output(0, shape);
  convolve_input_gradient(context.device, geometry.of(result, context.input(1), context.input(2)),
                          context.take_epilogue());
}

void convolution_filter_gradient(Context& context) {
  Dims shape = shape_argument(context, 1);
  Geometry geometry(context, context.shape(0), shape);
  require(context.shape(2) == geometry.output_shape);
  View result = context.output(0, shape);
  convolve_filter_gradient(context.device, geometry.of(context.input(0), result, context.input(2)),
                           context.take_epilogue());
}

// The op for any rank, whose images may have any number of batch axes.
void general_convolution(Context& context) {
  const View &input = context.input(0), &filter = context.input(1);
  int64_t batch_rank = context.attributes.integer("batch_dims");
  require(batch_rank >= 0 && filter.rank() >= 4 && input.rank() == batch_rank + filter.rank() - 1);
  Dims batch(input.shape.begin(), input.shape.begin() + batch_rank), shape = input.shape;
  shape.erase(shape.begin(), shape.begin() + batch_rank);
  shape.insert(shape.begin(), product(batch));
  int64_t channels = is_channels_first(context) ? shape[1] : shape.back();
  require(channels == product(Dims{filter.size(-2), context.attributes.integer("groups")}));
  Geometry geometry(context, shape, filter.shape);
  batch.insert(batch.end(), geometry.output_shape.begin() + 1, geometry.output_shape.end());
  View output = context.output(0, batch).reshape(geometry.output_shape);
  convolve(context.device, geometry.of(input.reshape(shape), filter, output),
           context.take_epilogue());
}

}  // namespace tfdml::ops
