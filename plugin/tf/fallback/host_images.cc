#include "tf/fallback/host_images.h"

#include <algorithm>
#include <numeric>

#include "tf/fallback/host_session.h"

namespace tfdml {
namespace {

using Values = std::vector<HostValue>;

// Each step below leaves arguments that make no sense as they are, for the op to word the error.
struct ImageOp {
  const OpDefinition& definition;
  Attributes attributes;
  Values inputs;
  int output_count;

  ImageOp(const OpDefinition& op, const Attributes& given, std::span<const HostValue> values,
          int outputs)
      : definition(op), attributes(given), output_count(outputs) {
    for (const HostValue& value : values) inputs.push_back(another_handle(value));
  }
  ImageOp copy() const { return {definition, attributes, inputs, output_count}; }

  bool is_named(const char* part) const { return definition.name.find(part) != std::string::npos; }
  bool is_convolution() const {
    return definition.name == "Conv" || definition.name.starts_with("Conv2D") ||
           definition.name.starts_with("Conv3D") || definition.name.starts_with("DepthwiseConv2d");
  }
  Dims list(const char* name) const {
    return attributes.has(name) ? attributes.integers(name) : Dims{};
  }

  View view(int input) const { return view_of(tensor_of(inputs[input]).get()); }
  // Whether it is a list with an entry for each axis, such as a shape, in place of a tensor.
  bool is_list(int input) const {
    View given = view(input);
    return given.rank() == 1 && (given.dtype == DType::kInt32 || given.dtype == DType::kInt64) &&
           (definition.inputs[input].name.ends_with("sizes") ||
            definition.inputs[input].dtype == DType::kInt32);
  }
  Dims shape(int input) const {
    return is_list(input) ? integers_of(inputs[input]) : view(input).shape;
  }
  void set_shape(int input, const Dims& sizes) {
    inputs[input] = new_host_vector(sizes, view(input).dtype);
  }
};

template <class... Inputs>
Values run_plain(const char* op, const Attributes& attributes, int outputs, Inputs&&... inputs) {
  HostValue given[] = {another_handle(inputs)...};
  return run_host_op(op, attributes, given, outputs);
}

HostValue scalar(int32_t value) { return new_host_value(DType::kInt32, {}, &value); }

HostValue transposed(const HostValue& value, const Dims& order) {
  return std::move(run_plain("Transpose", {}, 1, value, new_host_vector(order))[0]);
}

Values run_as_it_is(const ImageOp& op) {
  return run_host_op_of_any_age(op.definition, op.attributes, op.inputs, op.output_count);
}

// The image, the filter and the gradient all have their groups along their last axis.
Values run_by_groups(const ImageOp& op) {
  if (op.definition.name == "Conv2D" || op.is_named("Depthwise")) return run_as_it_is(op);
  Dims image = op.shape(0), filter = op.shape(1);
  if (filter.size() < 3 || image.size() < filter.size()) return run_as_it_is(op);
  int64_t depth = filter[filter.size() - 2], groups = depth > 0 ? image.back() / depth : 0;
  bool fits =
      groups > 1 && groups * depth == image.back() && filter.back() % groups == 0 &&
      (op.inputs.size() < 3 || (op.view(2).rank() > 0 && op.shape(2).back() == filter.back()));
  if (!fits || (op.attributes.has("groups") && op.attributes.integer("groups") != groups)) {
    return run_as_it_is(op);
  }
  Attributes splitting;
  splitting.set_integer("num_split", groups);
  std::vector<Values> pieces;
  ImageOp part = op.copy();
  if (part.attributes.has("groups")) part.attributes.set_integer("groups", 1);
  for (int i = 0; i < std::ssize(op.inputs); ++i) {
    if (op.is_list(i)) {
      Dims sizes = op.shape(i);
      sizes.back() /= groups;
      part.set_shape(i, sizes);
      pieces.emplace_back();
    } else {
      pieces.push_back(
          run_plain("Split", splitting, static_cast<int>(groups), scalar(-1), op.inputs[i]));
    }
  }
  Values results;
  for (int64_t group = 0; group < groups; ++group) {
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (!pieces[i].empty()) part.inputs[i] = std::move(pieces[i][group]);
    }
    results.push_back(std::move(run_as_it_is(part)[0]));
  }
  results.push_back(scalar(-1));
  Attributes joining;
  joining.set_integer("N", groups);
  joining.copy("T", op.attributes);
  joining.set_dtype("Tidx", DType::kInt32);
  return run_host_op("ConcatV2", joining, results, 1);
}

// A dilated filter is a larger one with zeros between its taps.
Values run_undilated(ImageOp op) {
  Dims rates = op.list("dilations"), filter = op.shape(1);
  auto is_one = [](int64_t rate) { return rate == 1; };
  if (op.definition.name == "Conv2D" || std::ranges::all_of(rates, is_one) ||
      rates.size() != filter.size() || rates.front() != 1 || rates.back() != 1 ||
      std::ranges::min(rates) < 1 || std::ranges::min(filter) < 1) {
    return run_by_groups(op);
  }
  Dims steps(rates.begin() + 1, rates.end()), spread = filter;
  steps.push_back(1);
  for (size_t i = 0; i < spread.size(); ++i) spread[i] = (filter[i] - 1) * steps[i] + 1;
  HostValue begin = new_host_vector(Dims(spread.size())), end = new_host_vector(spread),
            strides = new_host_vector(steps);
  if (op.is_list(1)) {
    op.set_shape(1, spread);
  } else {
    op.inputs[1] =
        std::move(run_plain("StridedSliceGrad", {}, 1, end, begin, end, strides, op.inputs[1])[0]);
  }
  op.attributes.set_integers("dilations", Dims(rates.size(), 1));
  Values result = run_by_groups(op);
  if (!op.is_named("BackpropFilter")) return result;
  return run_plain("StridedSlice", {}, 1, result[0], begin, end, strides);
}

Values run_channels_last(ImageOp op) {
  return op.is_convolution() ? run_undilated(std::move(op)) : run_as_it_is(op);
}

// Moves the entries for the channels, which follow those for the batch, to the end.
Dims channels_to_end(Dims list, int64_t batch_axes, int64_t entries_an_axis = 1) {
  std::rotate(list.begin() + batch_axes * entries_an_axis,
              list.begin() + (batch_axes + 1) * entries_an_axis, list.end());
  return list;
}

Values run_channels_first(ImageOp op, const std::string& format) {
  bool any_rank = format == "CHANNELS_FIRST";
  int64_t rank = any_rank ? op.view(1).rank() : std::ssize(format);
  int64_t batch_axes = any_rank ? op.attributes.integer("batch_dims") : 1;
  if (rank < 3 || batch_axes < 0 || batch_axes > 200) return run_as_it_is(op);
  const char* last = any_rank ? "CHANNELS_LAST" : rank == 4 ? "NHWC" : "NDHWC";
  op.attributes.set_text("data_format", last);
  for (const char* name : {"strides", "ksize", "dilations", "explicit_paddings"}) {
    int64_t entries = name == std::string_view("explicit_paddings") ? 2 : 1;
    Dims list = op.list(name);
    if (std::ssize(list) == rank * entries)
      op.attributes.set_integers(name, channels_to_end(list, 1, entries));
  }
  Dims there(rank - 1 + batch_axes), back(there.size());
  std::iota(there.begin(), there.end(), 0);
  there = channels_to_end(there, batch_axes);
  for (size_t axis = 0; axis < there.size(); ++axis) back[there[axis]] = axis;
  for (int i = 0; i < std::ssize(op.inputs); ++i) {
    if ((op.is_convolution() && i == 1) || op.shape(i).size() != there.size()) continue;
    if (op.is_list(i)) {
      op.set_shape(i, channels_to_end(op.shape(i), 1));
    } else {
      op.inputs[i] = transposed(op.inputs[i], there);
    }
  }
  bool gives_image = !op.is_named("BackpropFilter");
  Values results = run_channels_last(std::move(op));
  if (gives_image) results[0] = transposed(results[0], back);
  return results;
}

}  // namespace

bool may_need_cpu_layout(const OpDefinition& op) {
  return std::ranges::any_of(op.attributes, [](const OpDefinition::Attribute& attribute) {
    return attribute.name == "padding" || attribute.name == "block_size";
  });
}

std::vector<HostValue> run_in_cpu_layout(const OpDefinition& op, const Attributes& attributes,
                                         std::span<const HostValue> inputs, int output_count) {
  if (!may_need_cpu_layout(op) || output_count != 1 || inputs.size() != op.inputs.size()) {
    return run_host_op_of_any_age(op, attributes, inputs, output_count);
  }
  ImageOp image_op(op, attributes, inputs, output_count);
  std::string format = attributes.has("data_format") ? attributes.text("data_format") : "";
  if (format == "NCHW" || format == "NCDHW" || format == "CHANNELS_FIRST") {
    return run_channels_first(std::move(image_op), format);
  }
  return run_channels_last(std::move(image_op));
}

}  // namespace tfdml
