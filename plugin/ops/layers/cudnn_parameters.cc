#include "ops/layers/cudnn_parameters.h"

namespace tfdml::ops {
namespace {

Cell cell_of(const Context& context) {
  const std::string& mode = context.attributes.text("rnn_mode");
  return mode == "lstm"       ? Cell::kLstm
         : mode == "gru"      ? Cell::kGruResetFirst
         : mode == "rnn_relu" ? Cell::kRelu
                              : Cell::kTanh;
}

int64_t only_integer(Context& context, int index) {
  Dims values = context.integers(index);
  context.check(values.size() == 1, "num_layers, num_units and input_size must be scalars");
  return values[0];
}

}  // namespace

CudnnLayout::CudnnLayout(const Context& context, int64_t layer_count, int64_t unit_count,
                         int64_t features)
    : cell(cell_of(context)),
      layers(layer_count),
      directions(directions_of(context)),
      units(unit_count),
      first_features_(features) {
  constexpr int64_t kMost = 1 << 16;  // So that no size overflows.
  context.check(layers > 0 && layers < kMost && units > 0 && units < kMost && features > 0 &&
                    features <= INT32_MAX,
                "there can be no network of ", layers, " layers, ", units, " units and ", features,
                " features");
  const std::string& input_mode = context.attributes.text("input_mode");
  if (context.attributes.flag("num_proj") || input_mode == "skip_input" ||
      (input_mode == "auto_select" && features == units)) {
    throw Error(ErrorCode::kUnimplemented, context.op(),
                " runs here only with input_mode=\"linear_input\", and without num_proj");
  }
}

CudnnLayout::CudnnLayout(Context& context)
    : CudnnLayout(context, only_integer(context, 0), only_integer(context, 1),
                  only_integer(context, 2)) {}

int64_t CudnnLayout::directions_of(const Context& context) {
  return context.attributes.text("direction") == "bidirectional" ? 2 : 1;
}

int64_t CudnnLayout::matrix_offset(int64_t layer) const {
  int64_t columns = layer ? features(0) + (layer - 1) * features(1) + layer * units : 0;
  return directions * gates_of(cell) * units * columns;
}

int64_t CudnnLayout::bias_offset(int64_t layer) const {
  return matrix_offset(layers) + layer * directions * 2 * gates_of(cell) * units;
}

RecurrentWeights CudnnLayout::weights(const View& parameters, int64_t layer) const {
  auto by_direction = [&](int64_t first, int64_t end) {
    return parameters.slice(0, first, end - first).split(0, directions);
  };
  int64_t width = gates_of(cell) * units, split = width * features(layer);
  View matrices = by_direction(matrix_offset(layer), matrix_offset(layer + 1));
  View biases = by_direction(bias_offset(layer), bias_offset(layer + 1));
  return {matrices.slice(1, 0, split).split(1, width).permute({0, 2, 1}),
          matrices.slice(1, split, width * units).split(1, width).permute({0, 2, 1}),
          biases.slice(1, 0, width), biases.slice(1, width, width)};
}

std::vector<View> CudnnLayout::canonical(const View& parameters) const {
  std::vector<View> matrices, biases;
  auto add_gates = [&](std::vector<View>& list, const View& all) {
    for (int64_t i = 0; i < gates_of(cell); ++i) list.push_back(all.slice(0, i * units, units));
  };
  for (int64_t layer = 0; layer < layers; ++layer) {
    RecurrentWeights own = weights(parameters, layer);
    for (int64_t i = 0; i < directions; ++i) {
      add_gates(matrices, own.input.select(0, i).permute({1, 0}));
      add_gates(matrices, own.recurrent.select(0, i).permute({1, 0}));
      add_gates(biases, own.input_bias.select(0, i));
      add_gates(biases, own.recurrent_bias->select(0, i));
    }
  }
  matrices.insert(matrices.end(), biases.begin(), biases.end());
  return matrices;
}

void cudnn_parameter_count(Context& context) {
  int64_t size = CudnnLayout(context).size();
  bool is_short = context.output_dtype(0) == DType::kInt32;
  context.check(!is_short || size <= INT32_MAX, size, " parameters are too many for int32");
  auto short_size = static_cast<int32_t>(size);
  context.output_values(0, {1}, is_short ? static_cast<void*>(&short_size) : &size);
}

void cudnn_to_canonical(Context& context) {
  CudnnLayout layout(context);
  context.check(context.shape(3) == Dims{layout.size()}, "params must have shape [", layout.size(),
                "], not ", describe(context.shape(3)));
  std::vector<View> parts = layout.canonical(context.input(3));
  context.check(std::ssize(parts) == context.output_count(), "the network has ", parts.size() / 2,
                " matrices, and as many biases");
  for (int i = 0; i < context.output_count(); ++i) context.output_view(i, 3, parts[i]);
}

void cudnn_from_canonical(Context& context) {
  CudnnLayout layout(context);
  std::vector<View> parts = layout.canonical(context.output(0, {layout.size()}));
  context.check(std::ssize(parts) == context.input_count() - 3, "the network has ",
                parts.size() / 2, " matrices, and as many biases");
  for (int i = 0; i < std::ssize(parts); ++i) {
    const View& given = context.input(3 + i);
    context.check(given.elements() == parts[i].elements(), "parameter ", i, " must have shape ",
                  describe(parts[i].shape), ", not ", describe(given.shape));
    copy(context.device, given.reshape(parts[i].shape), parts[i]);
  }
}

}  // namespace tfdml::ops
