// Arithmetic on bytes, and rounding to float8.
#include <limits>
#include <map>

#include "ops/kernel.h"
#include "tf/kernel/float8.h"

namespace tfdml::ops {
namespace {

// The formulas take bytes of either kind, and then the two constants.
void map_bytes(Context& context, const char* formula, int32_t first, int32_t second = 0) {
  const View &x = context.input(0), &y = context.input(1);
  View output = context.output(0, broadcast_shapes(x.shape, y.shape), {0, 1});
  map(context.device, formula, {x.as(DType::kUint8), y.as(DType::kUint8)}, output,
      {{int32_t{x.dtype == DType::kInt8}, first, second}});
}

}  // namespace

void byte_arithmetic(Context& context) {
  static const auto& kSymbols = *new std::map<std::string, int32_t>{
      {"Add", '+'},        {"AddV2", '+'},      {"Sub", '-'},
      {"Mul", '*'},        {"BitwiseAnd", '&'}, {"BitwiseOr", '|'},
      {"BitwiseXor", '^'}, {"LeftShift", '<'},  {"RightShift", '>'}};
  map_bytes(context, "ByteArithmetic", kSymbols.at(context.op()));
}

void byte_order(Context& context) {
  map_bytes(context, "ByteOrder", context.op().starts_with("Less"),
            context.op().ends_with("Equal"));
}

void cast_int8(Context& context) {
  require(!context.attributes.flag("Truncate"));
  View input = context.input(0), output = context.output(0, input.shape);
  // The sign matters only to a wider result.
  if (input.dtype == DType::kInt8 && size_of(output.dtype) == 1) input = input.as(DType::kUint8);
  if (output.dtype == DType::kInt8) output = output.as(DType::kUint8);
  tfdml::cast(context.device, input, output);
}

void round_to_float8(Context& context) {
  using Limits = std::numeric_limits<float>;
  // As the bits of mantissa, the smallest normal and the largest number, and what lies beyond.
  MapOptions e4m3{{3, 0x1p-6f, 448.0f, Limits::quiet_NaN()}};
  MapOptions e5m2{{2, 0x1p-14f, 57344.0f, Limits::infinity()}};
  DType format = context.attributes.dtype("format");
  require(is_float8(format));
  map(context.device, "RoundToFormat", {context.input(0)}, context.output(0, context.shape(0), {0}),
      format == kFloat8E4m3 ? e4m3 : e5m2);
}

}  // namespace tfdml::ops
