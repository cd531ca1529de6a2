// Ops that read, write or keep the diagonals of matrices.
#include "primitives/movement/diagonals.h"

#include "ops/kernel.h"

namespace tfdml::ops {
namespace {

// The diagonals that input `k` names, or the main one for the ops without it. The sizes come later.
Band named_band(Context& context, int k) {
  Band band{};
  if (k >= context.input_count()) return band;
  Dims ends = context.integers(k);
  require(context.rank(k) <= 1 && (ends.size() == 1 || ends.size() == 2) && ends[0] <= ends.back());
  band.lowest = ends[0];
  band.highest = ends.back();
  if (context.attributes.has("align")) {
    band.upper_at_right = context.attributes.text("align").starts_with("RIGHT");
    band.lower_at_right = context.attributes.text("align").ends_with("RIGHT");
  }
  return band;
}

Band band_within(Context& context, const View& matrices, int k) {
  Band band = named_band(context, k);
  band.rows = matrices.size(-2);
  band.columns = matrices.size(-1);
  for (int64_t end : {band.lowest, band.highest}) {
    require(end == 0 || (-band.rows < end && end < band.columns));
  }
  return band;
}

Dims packed_shape(const Band& band, const View& matrices) {
  Dims shape(matrices.shape.begin(), matrices.shape.end() - 2);
  if (band.diagonals() > 1) shape.push_back(band.diagonals());
  shape.push_back(band.length());
  return shape;
}

Element padding_value(Context& context, int input) {
  return input < context.input_count() ? context.element(input) : Element{};
}

}  // namespace

void matrix_band_part(Context& context) {
  const View& input = context.input(0);
  int64_t rows = input.size(-2), columns = input.size(-1);
  int64_t below = context.integer(1), above = context.integer(2);
  require(below <= rows && above <= columns);
  keep_band(context.device,
            {rows, columns, below < 0 ? -rows : -below, above < 0 ? columns : above}, input,
            context.output(0, input.shape));
}

void matrix_diagonal(Context& context) {
  const View& packed = context.input(0);
  Band band = named_band(context, 1);
  require(band.diagonals() == 1 || packed.size(-2) == band.diagonals());
  int64_t least_rows = packed.size(-1) - std::min<int64_t>(band.highest, 0);
  int64_t least_columns = packed.size(-1) + std::max<int64_t>(band.lowest, 0);
  bool sized = context.input_count() > 1;
  band.rows = sized ? context.integer(2) : -1;
  band.columns = sized ? context.integer(3) : -1;
  if (band.rows == -1 && band.columns == -1) {
    band.rows = band.columns = std::max(least_rows, least_columns);
  }
  if (band.rows == -1) band.rows = least_rows;
  if (band.columns == -1) band.columns = least_columns;
  require(band.length() == packed.size(-1));
  Dims shape(packed.shape.begin(), packed.shape.end() - (band.diagonals() > 1 ? 2 : 1));
  shape.insert(shape.end(), {band.rows, band.columns});
  Element padding = padding_value(context, 4);
  unpack_band(context.device, band, packed, padding, context.output(0, shape));
}

void matrix_diagonal_part(Context& context) {
  const View& input = context.input(0);
  Band band = band_within(context, input, 1);
  Element padding = padding_value(context, 2);
  pack_band(context.device, band, input, padding, context.output(0, packed_shape(band, input)));
}

void matrix_set_diagonal(Context& context) {
  const View &input = context.input(0), &packed = context.input(1);
  Band band = band_within(context, input, 2);
  require(packed.shape == packed_shape(band, input));
  replace_band(context.device, band, packed, input, context.output(0, input.shape, {0}));
}

void tensor_diagonal(Context& context) {
  const View& input = context.input(0);
  require(input.rank() >= 1);
  Dims shape = input.shape;
  shape.insert(shape.end(), input.shape.begin(), input.shape.end());
  unpack_band(context.device, {input.elements(), input.elements(), 0, 0}, input, {},
              context.output(0, shape));
}

void tensor_diagonal_part(Context& context) {
  const View& input = context.input(0);
  auto middle = input.shape.begin() + input.rank() / 2;
  Dims shape(input.shape.begin(), middle);
  require(shape == Dims(middle, input.shape.end()));
  pack_band(context.device, {product(shape), product(shape), 0, 0}, input, {},
            context.output(0, shape));
}

}  // namespace tfdml::ops
