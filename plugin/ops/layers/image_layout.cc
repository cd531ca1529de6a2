#include "ops/layers/image_layout.h"

#include "ops/kernel.h"

namespace tfdml::ops {

ImageLayout::ImageLayout(const Context& context, int rank)
    : attributes_(context.attributes), rank_(rank), channels_first_(is_channels_first(context)) {}

View ImageLayout::image(const View& tensor) const {
  require(tensor.rank() == rank_);
  View volume = rank_ == 4 ? tensor.unsqueeze(first_spatial_axis()) : tensor;
  return channels_first_ ? volume.permute({0, 2, 3, 4, 1}) : volume;
}

Triple ImageLayout::spatial(const Dims& list) const {
  require(std::ssize(list) == rank_ && list[0] == 1 && list[channels_first_ ? 1 : rank_ - 1] == 1);
  for (int64_t value : list) require(value > 0 && value <= INT32_MAX);
  Triple result = {1, 1, 1};
  std::copy_n(list.begin() + first_spatial_axis(), rank_ - 2, result.end() - (rank_ - 2));
  return result;
}

Dims ImageLayout::place(Window& window, const View& image, int64_t channels) const {
  const std::string& padding = attributes_.text("padding");
  Dims amounts(2 * rank_), shape(rank_);
  if (padding == "EXPLICIT") amounts = attributes_.integers("explicit_paddings");
  require(std::ssize(amounts) == 2 * rank_);
  int channel_axis = channels_first_ ? 1 : rank_ - 1;
  for (int i = 0; i < 2 * rank_; ++i) {
    bool is_spatial = i / 2 != 0 && i / 2 != channel_axis;
    require(amounts[i] >= 0 && amounts[i] <= (is_spatial ? INT32_MAX : 0));
  }
  shape[0] = image.shape[0];
  shape[channel_axis] = channels;
  for (int i = 5 - rank_, axis = first_spatial_axis(); i < 3; ++i, ++axis) {
    int64_t size = image.shape[i + 1], stride = window.stride[i];
    int64_t extent = (window.size[i] - 1) * window.dilation[i] + 1;
    if (padding == "SAME") {
      shape[axis] = ceil_div(size, stride);
      window.padding[i] = std::max<int64_t>((shape[axis] - 1) * stride + extent - size, 0) / 2;
    } else {
      window.padding[i] = amounts[2 * axis];
      int64_t room = size + amounts[2 * axis] + amounts[2 * axis + 1] - extent + stride;
      require(room >= 0);
      shape[axis] = room / stride;
    }
  }
  return shape;
}

}  // namespace tfdml::ops
