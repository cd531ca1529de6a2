#include "ops/layers/attention_recipe.h"

#include <cstring>

#include "base/error.h"
#include "tf/messages/proto.h"

namespace tfdml {
namespace {

enum RecipeField : uint32_t { kRecipeInput = 1, kRecipeExtent, kRecipeText, kRecipeNumber };

auto texts_of(auto& recipe) {
  return std::array{&recipe.axes,    &recipe.output,        &recipe.d_output,
                    &recipe.d_query, &recipe.d_key,         &recipe.d_value,
                    &recipe.single,  &recipe.broadcastable, &recipe.noise};
}

// Each goes as its own bytes, as a recipe never leaves the process.
void for_each_number(auto& recipe, auto action) {
  auto& c = recipe.constants;
  [&](auto&... numbers) { (action(numbers), ...); }(
      recipe.most_absent, c.scale, c.bias_sign, c.shift, c.fill, c.weight_scale, c.bias_rounding,
      c.divides, c.noise_dtype, c.dropout_rate);
}

}  // namespace

std::string AttentionRecipe::encode() const {
  std::string bytes;
  for (const Input& input : inputs) {
    bytes += proto::bytes(kRecipeInput, proto::integer(1, static_cast<int>(input.role)) +
                                            proto::bytes(2, input.labels) +
                                            proto::integer(3, input.mask_use));
  }
  for (const Extent& extent : extents) {
    std::string fields = proto::integer(1, static_cast<int>(extent.use)) +
                         proto::bytes(2, extent.labels) +
                         proto::integer(3, extent.sizes.has_value());
    for (int64_t size : extent.sizes.value_or(Dims{})) fields += proto::integer(4, size);
    bytes += proto::bytes(kRecipeExtent, fields);
  }
  for (const std::string* text : texts_of(*this)) bytes += proto::bytes(kRecipeText, *text);
  for_each_number(*this, [&](const auto& number) {
    bytes += proto::bytes(kRecipeNumber, {reinterpret_cast<const char*>(&number), sizeof number});
  });
  return bytes;
}

AttentionRecipe AttentionRecipe::decode(std::string_view bytes) {
  proto::Message message(bytes);
  AttentionRecipe recipe;
  for (std::string_view each : message.all_bytes(kRecipeInput)) {
    proto::Message input(each);
    recipe.inputs.push_back({static_cast<Role>(input.integer(1)), std::string(input.bytes(2)),
                             static_cast<uint32_t>(input.integer(3))});
  }
  for (std::string_view each : message.all_bytes(kRecipeExtent)) {
    proto::Message extent(each);
    recipe.extents.push_back(
        {static_cast<Extent::Use>(extent.integer(1)), std::string(extent.bytes(2))});
    if (extent.integer(3)) recipe.extents.back().sizes = extent.all_integers(4);
  }
  std::vector texts = message.all_bytes(kRecipeText), numbers = message.all_bytes(kRecipeNumber);
  for (size_t next = 0; std::string* text : texts_of(recipe)) *text = texts.at(next++);
  size_t next = 0;
  for_each_number(recipe, [&](auto& number) {
    require(numbers.at(next).size() == sizeof number);
    std::memcpy(&number, numbers[next++].data(), sizeof number);
  });
  return recipe;
}

}  // namespace tfdml
