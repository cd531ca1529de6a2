#include "primitives/convolution/pooling.h"

#include "ops/kernel.h"
#include "ops/layers/image_layout.h"
#include "primitives/indexing/gather.h"
#include "primitives/indexing/scatter.h"
#include "primitives/launch.h"

namespace tfdml::ops {
namespace {

struct Pool {
  ImageLayout layout;
  Window window;
  Dims output_shape;

  Pool(Context& context, const Dims& input_shape)
      : layout(context, context.op().find("3D") == std::string::npos ? 4 : 5) {
    // The V2 ops take these as their last two inputs.
    auto list = [&](const char* name, int from_end) {
      return layout.spatial(context.attributes.has(name)
                                ? context.attributes.integers(name)
                                : context.vector(context.input_count() - from_end));
    };
    window.size = list("ksize", 2);
    window.stride = list("strides", 1);
    require(product(window.size) <= kMostWindowTaps);
    View image = layout.image(View::dense(0, context.output_dtype(0), input_shape));
    output_shape = layout.place(window, image, image.shape[4]);
    if (context.attributes.text("padding") == "EXPLICIT") {
      const Dims& amounts = context.attributes.integers("explicit_paddings");
      const Dims& sizes = context.attributes.integers("ksize");
      for (size_t i = 0; i < amounts.size(); ++i) require(amounts[i] < sizes[i / 2]);
    }
    // Every window must hold a pixel.
    Dims pooled = layout.image(View::dense(0, image.dtype, output_shape)).shape;
    for (int i = 0; i < 3; ++i) {
      int64_t last_start = (pooled[i + 1] - 1) * window.stride[i] - window.padding[i];
      require(window.padding[i] < window.size[i] && last_start < image.shape[i + 1]);
    }
  }
};

}  // namespace

void pooling(Context& context) {
  Pool pool(context, context.shape(0));
  auto run = context.op().starts_with("Max") ? max_pool : average_pool;
  run(context.device, pool.window, pool.layout.image(context.input(0)),
      pool.layout.image(context.output(0, pool.output_shape)));
}

void max_pooling_gradient(Context& context) {
  Pool pool(context, context.shape(0));
  require(context.shape(1) == pool.output_shape && context.shape(2) == pool.output_shape &&
          context.dtype(0) == context.dtype(2));
  max_pool_gradient(context.device, pool.window, pool.layout.image(context.input(0)),
                    pool.layout.image(context.input(2)),
                    pool.layout.image(context.output(0, context.shape(0))));
}

void average_pooling_gradient(Context& context) {
  Dims shape = context.vector(0);
  Pool pool(context, shape);
  require(context.shape(1) == pool.output_shape);
  average_pool_gradient(context.device, pool.window, pool.layout.image(context.input(1)),
                        pool.layout.image(context.output(0, shape)));
}

void max_pooling_second_gradient(Context& context) {
  Pool pool(context, context.shape(0));
  require(context.shape(1) == pool.output_shape && context.shape(2) == context.shape(0));
  require(context.rank(0) == 4 || !context.given(0).empty());  // As on the CPU.
  pool_as_chosen(context.device, pool.window, pool.layout.image(context.input(0)),
                 pool.layout.image(context.input(2)),
                 pool.layout.image(context.output(0, pool.output_shape)));
}

void max_pooling_with_indices(Context& context) {
  require(!context.given(0).empty());  // As on the CPU.
  Pool pool(context, context.shape(0));
  auto output = [&](int index) {
    return pool.layout.image(context.output(index, pool.output_shape));
  };
  max_pool_with_indices(context.device, pool.window, pool.layout.image(context.input(0)),
                        context.attributes.flag("include_batch_in_index"), output(0), output(1));
}

// Like the CPU, this ignores an index that is out of range.
void max_pooling_gradient_by_indices(Context& context) {
  Device& device = context.device;
  Pool pool(context, context.shape(0));
  require(context.shape(1) == pool.output_shape && context.shape(2) == pool.output_shape);
  View result = context.output(0, context.shape(0)), gradient = context.input(1);
  fill(device, result);
  if (gradient.empty()) return;
  auto column = [](const View& view) { return view.flat().unsqueeze(1); };
  bool across_batch = context.attributes.flag("include_batch_in_index");
  int64_t all = narrow(result.elements()), each = result.strides[0];
  Scratch rows = locate(device, column(context.input(2)), {across_batch ? all : each});
  if (!across_batch) {
    map(device, "RowInBatch", {rows}, rows, {{narrow(gradient.strides[0]), narrow(each)}});
  }
  scatter(device, Combiner::kAdd, rows, column(gradient), column(result));
}

}  // namespace tfdml::ops
