// Windows that slide over images. Vectors hold the depth, height and width first.
#pragma once

#include "shaders/types.h"

namespace tfdml {

// The outputs along the width that one thread of a depthwise convolution has.
static const int kDepthwiseStrip = 4;
// The taps along the width that one thread of its filter's gradient has.
static const int kFilterGradientStrip = 3;

struct DepthwiseParameters {
  int4 source_pixel, target_pixel;  // Strides; w is the batch's.
  int4 filter_tap;                  // Strides; w is the copy's.
  int4 source_size, stride, dilation, padding;
  Divisor channel_groups, strips, rows, planes;
  Divisor window_rows, window_planes;
  Divisor multiplier;  // Outputs for each channel of the source.
  int source_channel, source_copy, target_channel, filter_channel;  // Strides.
  uint window_columns, window_lines;  // A line is a row of taps, in one plane of one copy.
  int width;
  uint threads;
};

struct WindowImage {
  int4 size, strides;
  int batch_stride, channel_stride, unused, also_unused;
};

struct WindowParameters {
  WindowImage input, output;
  Divisor channel_groups;
  Divisor extent[3];  // Of the pixels that the threads, or a thread's loop, run over.
  Divisor window[3], stride[3], dilation[3];
  Divisor multiplier, tap_strips;
  int4 padding;
  uint threads, output_channels, pixels, chunk_pixels;
};

struct PoolChoiceParameters {
  Divisor channels, extent[3];
  int4 size, window, stride, padding;
  int4 input_strides, output_strides;  // w is the channel's.
  int input_batch, output_batch, indexed_batch;
  uint threads;
};

}  // namespace tfdml
