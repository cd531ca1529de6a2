#include "primitives/convolution/depthwise.h"

#include "primitives/convolution/phases.h"
#include "primitives/convolution/window_parameters.h"
#include "primitives/launch.h"

namespace tfdml {
namespace {

int4 vector_of(const Triple& values, int64_t fourth = 0) {
  return {values[0], values[1], values[2], fourth};
}

Triple three(const Dims& dims, int first) {
  return {dims[first], dims[first + 1], dims[first + 2]};
}

// If `source` has more channels than `target`, neighbouring ones (copies) are summed. If it has
// fewer, each is read for several. The last axis of `filter` has the larger number.
void correlate(Device& device, const Window& window, const View& source, const View& filter,
               const View& target, bool weighted) {
  int64_t channels = target.shape[4], copies = ceil_div(source.shape[4], channels);
  bool quads = weighted && is_shader_float(target.dtype) && source.shape[4] == channels &&
               reads_as_quads(source, 4) && reads_as_quads(target, 4) && reads_as_quads(filter, 4);
  int64_t channel_groups = quads ? channels / 4 : channels;
  int64_t strips = ceil_div(target.shape[3], kDepthwiseStrip);
  for (int i = 0; i < 3; ++i) {
    // The furthest that any coordinate reaches.
    narrow((target.shape[i + 1] + kDepthwiseStrip) * window.stride[i] +
           window.size[i] * window.dilation[i] + std::abs(window.padding[i]));
  }
  DepthwiseParameters parameters{
      .source_pixel = vector_of(three(source.strides, 1), source.strides[0]),
      .target_pixel = vector_of(three(target.strides, 1), target.strides[0]),
      .filter_tap = vector_of(three(filter.strides, 0), filter.strides.back()),
      .source_size = vector_of(three(source.shape, 1)),
      .stride = vector_of(window.stride),
      .dilation = vector_of(window.dilation),
      .padding = vector_of(window.padding),
      .channel_groups = channel_groups,
      .strips = strips,
      .rows = target.shape[2],
      .planes = target.shape[1],
      .window_rows = window.size[1],
      .window_planes = window.size[0],
      .multiplier = ceil_div(channels, source.shape[4]),
      .source_channel = narrow(source.strides[4] * copies),
      .source_copy = narrow(source.strides[4]),
      .target_channel = narrow(target.strides[4]),
      .filter_channel = narrow(filter.strides.back() * copies),
      .window_columns = window.size[2],
      .window_lines = copies * window.size[0] * window.size[1],
      .width = narrow(target.shape[3]),
      .threads = product(std::span(target.shape).first(3)) * strips * channel_groups};
  // Without weights, `filter` is the whole of what is read, and starts where `source` does.
  launch(device,
         shader({"depthwise", weighted ? "weighted" : "plain", name_of(target.dtype),
                 quads ? "4" : "1"}),
         {reads(weighted ? source : filter), writes(target), reads(filter)}, parameters,
         parameters.threads,
         parameters.threads * kDepthwiseStrip * (copies * window.taps() + 2) * (quads ? 32 : 8));
}

}  // namespace

void depthwise_output(Device& device, const Convolution& c) {
  correlate(device, c.window, c.input, c.filter, c.output, true);
}

void depthwise_input_gradient(Device& device, const Convolution& c) {
  for (const Phase& phase : prepare_phases(device, c.window, c.filter, c.input)) {
    correlate(device, phase.window, c.output, phase.filter, phase.target, true);
  }
}

void sum_windows(Device& device, const Window& window, const View& shares, const View& input) {
  for (const Phase& phase : prepare_phases(device, window, shares, input)) {
    View first_tap = phase.filter.select(0, 0).select(0, 0).select(0, 0);
    correlate(device, phase.window, first_tap, phase.filter, phase.target, false);
  }
}

}  // namespace tfdml
