#include "tf/kernel/shape_kernels.h"

#include <algorithm>

#include "tf/kernel/context.h"
#include "tf/kernel/kernels.h"

namespace tfdml {
namespace {

Dims shape_values(Context& context) {
  require(context.rank(0) <= 1 && context.given(0).elements() <= kMostShapeValues);
  return context.integers(0);
}

void give_shape_values(Context& context, const Dims& shape, std::span<const int64_t> values) {
  if (context.output_dtype(0) == DType::kInt64) {
    return context.output_values(0, shape, values.data());
  }
  std::vector<int32_t> narrowed;
  for (int64_t value : values) narrowed.push_back(static_cast<int32_t>(value));
  context.output_values(0, shape, narrowed.data());
}

void pack_scalars(Context& context) {
  int64_t axis = context.attributes.integer("axis");
  require(axis == 0 || axis == -1);
  Dims values;
  for (int i = 0; i < context.input_count(); ++i) values.push_back(context.integer(i));
  give_shape_values(context, {context.input_count()}, values);
}

void widen_shape(Context& context) {
  give_shape_values(context, context.shape(0), shape_values(context));
}

// shape[i] and shape[i:j].
void slice_shape(Context& context) {
  auto mask = [&](const char* name) { return context.attributes.integer(name); };
  Dims values = shape_values(context), begins = context.vector(1), ends = context.vector(2);
  require(context.rank(0) == 1 && begins.size() == 1 && ends.size() == 1);
  require(context.vector(3) == Dims{1} && !mask("ellipsis_mask") && !mask("new_axis_mask"));
  int64_t size = std::ssize(values);
  auto counted = [&](int64_t bound) { return bound < 0 ? bound + size : bound; };
  int64_t begin = counted(begins[0]), end = counted(ends[0]);
  if (mask("shrink_axis_mask") & 1) {
    require(begin >= 0 && begin < size);
    return give_shape_values(context, {}, std::span(values).subspan(begin, 1));
  }
  begin = mask("begin_mask") & 1 ? 0 : std::clamp<int64_t>(begin, 0, size);
  end = mask("end_mask") & 1 ? size : std::clamp(end, begin, size);
  give_shape_values(context, {end - begin}, std::span(values).subspan(begin, end - begin));
}

void reduce_shape(Context& context) {
  Dims axes = context.integers(1);
  require(context.rank(0) == 1 && (axes == Dims{0} || axes == Dims{-1}));
  bool multiplies = context.op() == "Prod";
  uint32_t total = multiplies;  // Unsigned, so that it may wrap round.
  for (int64_t value : shape_values(context)) {
    total =
        multiplies ? total * static_cast<uint32_t>(value) : total + static_cast<uint32_t>(value);
  }
  context.output_values(0, Dims(context.attributes.flag("keep_dims"), 1), &total);
}

constexpr std::pair<const char*, Kernel> kShapeKernels[] = {{"Pack", pack_scalars},
                                                            {"Cast", widen_shape},
                                                            {"StridedSlice", slice_shape},
                                                            {"Prod", reduce_shape},
                                                            {"Sum", reduce_shape}};

}  // namespace

bool is_shape_kernel(Kernel kernel) {
  return std::ranges::any_of(kShapeKernels, [&](const auto& row) { return row.second == kernel; });
}

void register_shape_kernels() {
  for (auto [name, kernel] : kShapeKernels) {
    const OpDefinition& op = op_definitions().at(name);
    TypeChoice choice{{"T", DType::kInt32}};
    if (op.name == "Cast") choice = {{"SrcT", DType::kInt32}, {"DstT", DType::kInt64}};
    // Some versions have it after all, and two kernels for one node are an error.
    auto covers = [&](const RegisteredKernel& other) {
      return other.device == "GPU" && std::ranges::any_of(other.choices, [&](const auto& each) {
               return overlap(each, choice);
             });
    };
    if (std::ranges::any_of(registered_kernels(name), covers)) continue;
    std::vector<const char*> on_host{op.outputs[0].name.c_str()};
    for (const OpDefinition::Argument& input : op.inputs) on_host.push_back(input.name.c_str());
    register_kernel(op, kernel, {choice}, on_host);
  }
}

}  // namespace tfdml
